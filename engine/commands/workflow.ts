import type { Definition } from "../automation/workflows/definitions.ts";
import { driversFolder, heartbeatOf } from "../automation/workflows/drivers.ts";
import { GUIDE_HINT, guide } from "../automation/workflows/guide.ts";
import { mermaidOf, pictureOf } from "../automation/workflows/picture.ts";
import { problemLine } from "../automation/workflows/problems.ts";
import { type RunReport, reportOf, traceOf } from "../automation/workflows/report.ts";
import { runRows, viewerOf } from "../automation/workflows/rows.ts";
import { Exit } from "../failure.ts";
import type { Caller, Session } from "../project/session.ts";
import { moreRows } from "../project/text/tasks.ts";
import { listNames } from "../system/files/read.ts";
import { seemsAlive } from "../system/process/alive.ts";
import { decideCancel } from "../team/workflows/control.ts";
import type { Graph } from "../team/workflows/graph.ts";
import { anyRun, endedRuns, findRun, graphNamed, graphsOf } from "../team/workflows/lookup.ts";
import { type Rehearsal, rehearse } from "../team/workflows/rehearse.ts";
import { count, lines, oneLine, shownWord, table } from "../text.ts";
import { bareCommand, command, f } from "./core/command.ts";
import { withSession } from "./core/execute.ts";
import { runId, runTable, STATUS_EXITS, traceText } from "./parts/workflow-text.ts";

const loadDriver = () => import("../automation/workflows/drive.ts");
type StartedRun = (RunReport | (Rehearsal & { runId: string })) & { dryRun?: true; async?: true };

const definitions = () => import("../automation/workflows/definitions.ts");
const FILE_OR_NAME = "a YAML file, or the name of one in .agents/workflows or of a shipped workflow";

type Validated = Pick<Definition, "file" | "errors"> & { valid: boolean; name?: string; states?: number };

function validatedText({ valid, name, states = 0, errors }: Validated): string {
  if (valid) return `${name} is valid: ${count(states, "state")}.`;
  const total = `${count(errors.length, "error")}${errors.length > 100 ? "; --json has all" : ""}.`;
  return lines(errors.slice(0, 100).map(problemLine), `${total} ${GUIDE_HINT}`);
}

bareCommand({
  name: "workflow validate",
  summary: "Report every error in a workflow, each with its line; with no file, show how to write one",
  access: { effect: "reads", who: "anyone", from: "mcp" },
  needsNoTeam: true,
  args: ["file"],
  input: () => ({ file: f.limited({ effect: "probes" }, f.optional(f.text(FILE_OR_NAME))) }),
  async runBare(input, caller): Promise<Validated | { guide: string }> {
    if (input.file === undefined) return { guide: guide() };
    const { file, errors, graphs } = (await definitions()).readDefinition(caller, input.file);
    return { valid: errors.length === 0, file, name: graphs[0]?.name, states: graphs[0]?.nodes.length, errors };
  },
  exit: (result) => ("guide" in result || result.valid ? Exit.yes : Exit.no),
  text: (result) => ("guide" in result ? result.guide : validatedText(result)),
});

const run = bareCommand({
  name: "workflow run",
  summary: "Run a workflow until it ends or waits; prints JSON, and exits 0 done, 1 failed, 4 waiting",
  access: { effect: "runs", who: "anyone", from: "mcp" },
  args: ["file"],
  input: () => ({
    file: f.limited({ effect: "probes" }, f.text(FILE_OR_NAME)),
    vars: f.optional(f.text("a JSON object of values for its variables")),
    runId: f.optional(runId("an id of your own, in place of W-0001")),
    dryRun: f.flag("show the way that it would take; nothing is executed or recorded"),
    async: f.flag("return at once, and leave its commands to a background process"),
    label: f.optional(f.title("a name to list and watch it by")),
  }),
  slow: (input) => !input.dryRun && !input.async,
  async runBare(input, caller): Promise<StartedRun> {
    const graphs = (await definitions()).requireGraphs(caller, input.file);
    const { givenVariables, requireUsableId } = await import("../automation/workflows/run-input.ts");
    const vars = await givenVariables(graphs[0], input.vars);
    const { runId: id = "dry-run", label } = input;
    if (input.dryRun) return { runId: id, ...rehearse(graphs[0], id, vars), dryRun: true };
    await requireUsableId(id);
    return withSession(run, input, caller, async (session) => {
      const path = session.team.project.checkout;
      const terms = { graphs, vars, runId: input.runId, label, key: viewerOf(caller.env), path };
      const started = await (await loadDriver()).startRun(session, terms, input.async ? "background" : "here");
      return { ...reportOf(session, started), async: input.async || undefined };
    });
  },
  exit: ({ status, dryRun, async }) => (dryRun || (async && status === "running") ? Exit.yes : STATUS_EXITS[status]),
  text: (result) => JSON.stringify(result),
});

command({
  name: "workflow continue",
  summary: "Resume a run that waits or was cut off; exits as `workflow run`, or 5 where another process has it",
  access: { effect: "runs", who: "anyone", from: "box" },
  onBoard: ["runId"],
  args: ["runId"],
  input: () => ({
    runId: runId(),
    takeOver: f.flag("take it from another machine, where you know that its process is gone"),
  }),
  async run({ runId: id, takeOver }, session) {
    await (await loadDriver()).continueRun(session, findRun(session.state, id).root, "here", takeOver);
    return reportOf(session, id);
  },
  exit: ({ status }) => STATUS_EXITS[status],
  text: (result) => JSON.stringify(result),
});

command({
  name: "workflow cancel",
  summary: "End a run and its children, taking back their questions and unbegun tasks",
  access: { effect: "changes", who: "anyone", from: "box" },
  args: ["runId"],
  input: () => ({ runId: runId(), reason: f.optional(f.text("its closing note")) }),
  async run({ runId: id, reason }, session) {
    await session.commit((turn) => decideCancel(turn, id, reason));
    await (await import("../automation/workflows/drivers.ts")).continueWaitingRuns(session);
    return reportOf(session, id);
  },
  text: ({ runId: id, finalState }) => `Cancelled ${id} in ${finalState}.`,
});

command({
  name: "workflow list",
  summary: "List the workflows that can be run by name, and the runs",
  access: { effect: "reads", who: "anyone", from: "mcp" },
  input: () => ({ all: f.flag("the same as --limit 0"), limit: f.limit() }),
  async run({ all, limit }, session) {
    const { availableWorkflows, readDefinition } = await definitions();
    const workflows = availableWorkflows(session.caller).map((found) => {
      const { errors, graphs } = readDefinition(session.caller, found.file);
      return { ...found, valid: errors.length === 0, description: graphs[0]?.description };
    });
    const runs = runRows(session, { all: true }).filter(({ kind }) => kind === "workflow");
    return { workflows, runs: f.paged(runs, all ? 0 : limit), total: runs.length };
  },
  text: ({ workflows, runs, total }) =>
    lines(
      table(
        workflows.map(({ name, shipped, valid, description = "" }) => [
          name,
          shipped ? "shipped" : "project",
          valid ? oneLine(description, 120) : `has errors: teamwork workflow validate ${shownWord(name)}`,
        ]),
      ),
      total > 0 && ["", ...runTable(runs)],
      moreRows(runs.length, total),
    ),
});

command({
  name: "workflow trace",
  summary: "Show the states that a run went through, and how each action came out",
  access: { effect: "reads", who: "anyone", from: "box" },
  args: ["runId"],
  input: () => ({ runId: runId(), limit: f.limit() }),
  run: ({ runId: id, limit }, session) => traceOf(session, id, limit),
  text: traceText,
});

command({
  name: "workflow clean",
  summary: "Take the runs that have ended off the lists; the ledger keeps them, and `workflow trace` finds them",
  access: { effect: "changes", who: "anyone", from: "mcp" },
  async run(_, session) {
    const { paths } = session.team;
    const { cleaned } = await session.decide(({ state }) => {
      const ended = endedRuns(state).map((each) => each.runId);
      return { cleaned: ended, events: ended.length === 0 ? [] : [{ type: "workflow.cleaned" }] };
    });
    const { forgetBeat } = await import("../system/process/heartbeat.ts");
    const beats = listNames(driversFolder(paths)).map((driver) => heartbeatOf(paths, driver));
    for (const beat of beats) if (!seemsAlive(beat)) forgetBeat(beat);
    return { cleaned };
  },
  text: ({ cleaned }) => `Put away ${count(cleaned.length, "run")}.`,
});

async function graphMeant(input: { file: string }, caller: Caller): Promise<Graph> {
  const ofRun = ({ state }: Session): Graph | undefined => {
    const found = anyRun(state, input.file);
    return found && graphNamed(graphsOf(state, found.root), found.workflow);
  };
  try {
    return (await definitions()).requireGraphs(caller, input.file)[0];
  } catch (error) {
    const recorded = await withSession(graph, input, caller, ofRun).catch(() => undefined);
    if (!recorded) throw error;
    return recorded;
  }
}

const graph = bareCommand({
  name: "workflow graph",
  summary: "Draw a workflow, or the one that a run started with, as Mermaid",
  access: { effect: "reads", who: "anyone", from: "mcp" },
  needsNoTeam: true,
  args: ["file"],
  input: () => ({ file: f.limited({ effect: "probes" }, f.text("a file, a workflow's name or a run's id")) }),
  async runBare(input, caller): Promise<{ name: string; mermaid: string }> {
    const meant = await graphMeant(input, caller);
    const picture = pictureOf(meant);
    return { name: meant.name, ...picture, mermaid: mermaidOf(picture) };
  },
  text: ({ mermaid }) => mermaid,
});
