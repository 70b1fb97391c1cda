import { execFileSync } from "node:child_process";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { gemini } from "../../../engine/agents/hosts/adapters/gemini.ts";
import { Project } from "../../support/project.ts";
import { among, HOSTS, useHost } from "./rig.ts";
import { expectLanded, logsOf, pass, startRun, submit, supervise, withTasks } from "./runs.ts";
import { USAGE } from "./wire.ts";

const ID = "T-0001";
const FINDING = "It does not say please.";
const CAME_BACK = `# ${ID} has come back to you`;
const FAIL = ["review", ID, "--by", "reviewer-1", "--result", "fail", "--findings", FINDING];
/** Only conversations hold this: the shell joins it. */
const [THINK, THOUGHT] = ["echo private''thought", "privatethought"];

/**
 * A model with a cache, whose every run is one command and a last word. `command(round, request)` goes before an
 * author's work. The test itself fails the review as an author ends, which saves starting a host for that.
 */
function author(project, { command = () => THINK, failsReview = () => true } = {}) {
  let round = 0;
  let hasRun = false;
  return async (request) => {
    hasRun = !hasRun;
    if (hasRun) return { run: `${command(++round, request)}; echo ${round} > ${ID}.txt && ${submit(ID)}`, cached: 900 };
    if (failsReview(round)) await project.ok(...FAIL);
    return { say: "Submitted.", cached: 900 };
  };
}

/** The mark where a cache is to end is no part of it. Text becomes a block of text to carry that mark. */
function withoutMarks(key, value) {
  if (key === "cache_control") return undefined;
  return key === "content" && typeof value === "string" ? [{ type: "text", text: value }] : value;
}

/** What a provider matches against its cache, in order. */
function prefixOf({ body }) {
  const { tools, system, instructions, systemInstruction, messages, input, contents, prompt_cache_key } = body;
  const parts = [
    prompt_cache_key,
    tools,
    system ?? instructions ?? systemInstruction,
    ...(messages ?? input ?? contents),
  ];
  return JSON.parse(JSON.stringify(parts, withoutMarks));
}

function expectSamePrefix(before, after) {
  expect(prefixOf(after).slice(0, prefixOf(before).length)).toEqual(prefixOf(before));
}

/** Lane logs show what commands printed, and are left out. */
function filesWithThought(project) {
  const found = `grep -rl --exclude-dir=Logs ${THOUGHT} "$0" || true`;
  return execFileSync("sh", ["-c", found, project.folder], { encoding: "utf8" });
}

function addSkills(project, names) {
  for (const folder of [".agents", ".claude"])
    for (const name of names)
      project.write(
        join(project.home, folder, "skills", name, "SKILL.md"),
        `---\nname: ${name}\ndescription: Of use.\n---\nUse it.\n`,
      );
}

const authorsRuns = (project) => project.events("lane.ended").filter(({ work }) => work === "work");
const summary = (project) =>
  authorsRuns(project).map((run) => [run.resumed ? "resumed" : "fresh", run.ending, run.yield].join(" "));

// The sandbox runtime gives each box's folders their real paths, which the last three hosts put in their prompts.
test.each(HOSTS.map((name) => [name, ["claude", "codex"].includes(name) ? "bubblewrap" : "srt"]))(
  "%s resumes in %s with the same prefix, and counts only what is new",
  async (name, backend) => {
    const project = await withTasks();
    const command = (round) => (round === 1 ? `${THINK}; touch $HOME/planted` : "ls $HOME/planted");
    const { model, requests } = await useHost(project, name, author(project, { command }));
    if (backend === "srt") project.env.TEAMWORK_SANDBOX = backend;
    project.env.OPENCODE_DISABLE_MODELS_FETCH = "1";
    for (const folder of [".pi/agent", ".config/opencode"])
      project.write(join(project.home, folder, "AGENTS.md"), "Be brief.\n");
    addSkills(project, name === "gemini" ? ["one"] : ["one", "two", "three"]);

    await startRun(project, "--model", model, "--max-runs", "2", "--lanes", "1", "--max-usd", "1").done;

    expect(summary(project), logsOf(project)).toEqual(["fresh finished delivered", "resumed finished delivered"]);
    const [first, last, resumed, end] = requests;
    expectSamePrefix(last, resumed);
    const added = resumed.packet.slice(resumed.packet.indexOf(CAME_BACK));
    expect(added).toContain(FINDING);
    expect(added.length).toBeLessThan(first.packet.length / 2);
    expect(end.results.at(-1)).toContain("No such file");
    const [fresh, again] = authorsRuns(project);
    expect(again).toMatchObject({ inputTokens: 2 * USAGE.input, outputTokens: 2 * USAGE.output });
    expect(again.usd).toEqual(fresh.usd && expect.closeTo(fresh.usd, 8));
    // It tells its model what it has spent of its share, which is what the first run left.
    if (name === "claude") expect(JSON.stringify(resumed.body)).toContain("USD budget: $0/$0.99;");
    expect(filesWithThought(project)).toBe("");
  },
  120_000,
);

test.each(among("claude"))(
  "%s keeps no conversation that shows its key, gives none to a reviewer, and starts afresh where one is refused",
  async (name) => {
    const project = await withTasks();
    const command = (round) => (round === 1 ? "echo $ANTHROPIC_API_KEY" : THINK);
    const authors = author(project, { command, failsReview: (round) => round === 1 });
    const { model, requests } = await useHost(project, name, (request) => {
      const { packet, results } = request;
      if (packet.includes(CAME_BACK)) return { status: 400, message: "The conversation is not valid." };
      if (!packet.includes(`review ${ID}`)) return authors(request);
      if (results.length > 0) return { say: "Ruled.", cached: 900 };
      const fail = `teamwork review ${ID} --result fail --findings "Still no please."`;
      return { run: authorsRuns(project).length === 2 ? fail : pass(ID), cached: 900 };
    });

    await supervise(project, 4, "--model", model);

    expect(summary(project), logsOf(project)).toEqual([
      "fresh finished delivered",
      "fresh finished delivered",
      "resumed failed excused",
      "fresh finished delivered",
    ]);
    expectLanded(project);
    const reviews = requests.filter(({ packet }) => packet.includes(`review ${ID}`));
    expect(reviews.map(({ results }) => results.length)).toEqual([0, 1, 0, 1]);
  },
  120_000,
);

test.each(among("pi"))(
  "%s resumes with no box, outside the user's history, and a damaged conversation costs no attempt",
  async (name) => {
    const project = await withTasks();
    const folder = join(project.root, ".git/Teamwork/Supervisors/Shop/Transcripts");
    const left = join(folder, "L-0099/Transcript.jsonl");
    project.write(left, THOUGHT);
    const command = (round) => (round === 2 ? `for file in ${folder}/*/*; do echo junk > $file; done` : THINK);
    const authors = author(project, { command });
    const isStray = ({ packet }) => packet.startsWith(CAME_BACK);
    const { model, requests } = await useHost(project, name, (request) =>
      isStray(request) ? new Promise(() => {}) : authors(request),
    );

    await startRun(project, "--model", model, "--sandbox", "none", "--max-runs", "3").done;

    expect(summary(project), logsOf(project)).toEqual([
      "fresh finished delivered",
      "resumed finished delivered",
      "resumed failed excused",
    ]);
    expectSamePrefix(requests[1], requests[2]);
    expect(existsSync(join(project.home, ".pi/agent/sessions"))).toBe(false);
    expect(filesWithThought(project)).toBe("");
  },
  120_000,
);

test.each(among("gemini"))("%s keeps no conversation where a folder has several skills", () => {
  const project = new Project();
  vi.stubEnv("HOME", project.home);
  onTestFinished(() => void vi.unstubAllEnvs());
  addSkills(project, ["one"]);
  expect(gemini.resuming.hasSteadyPrompt(project.root)).toBe(true);

  addSkills(project, ["two"]);
  expect(gemini.resuming.hasSteadyPrompt(project.root)).toBe(false);
});
