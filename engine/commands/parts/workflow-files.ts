import { mermaidOf, pictureOf } from "../../automation/workflows/picture.ts";
import { problemLine } from "../../automation/workflows/problems.ts";
import { Exit } from "../../failure.ts";
import type { Caller, Session } from "../../project/session.ts";
import type { Graph } from "../../team/workflows/graph.ts";
import { anyRun, graphNamed, graphsOf } from "../../team/workflows/lookup.ts";
import { count, lines } from "../../text.ts";
import { bareCommand } from "../core/command.ts";
import { withSession } from "../core/execute.ts";
import * as f from "../core/fields.ts";

/** The commands that read a definition, and need no team. */

export const definitions = () => import("../../automation/workflows/definitions.ts");
export const fileOrName = () => f.text("a YAML file, or the name of one in .agents/workflows or of a shipped workflow");

export const validate = bareCommand({
  name: "workflow validate",
  summary: "Report every error in a workflow, each with its line",
  effect: "reads",
  args: ["file"],
  input: () => ({ file: fileOrName() }),
  async runBare(input, caller) {
    const { file, errors, graphs } = (await definitions()).readDefinition(caller, input.file);
    return { valid: errors.length === 0, file, name: graphs[0]?.name, states: graphs[0]?.nodes.length, errors };
  },
  exit: ({ valid }) => (valid ? Exit.yes : Exit.no),
  text: ({ valid, name, states = 0, errors }) =>
    valid
      ? `${name} is valid: ${count(states, "state")}.`
      : lines(
          errors.slice(0, 100).map(problemLine),
          `${count(errors.length, "error")}${errors.length > 100 ? "; --json has all" : ""}.`,
        ),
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

export const graph = bareCommand({
  name: "workflow graph",
  summary: "Draw a workflow, or the one that a run started with, as Mermaid",
  effect: "reads",
  args: ["file"],
  input: () => ({ file: f.text("a file, a workflow's name or a run's id") }),
  async runBare(input, caller): Promise<{ name: string; mermaid: string }> {
    const meant = await graphMeant(input, caller);
    const picture = pictureOf(meant);
    return { name: meant.name, ...picture, mermaid: mermaidOf(picture) };
  },
  text: ({ mermaid }) => mermaid,
});
