import { HOST_NAMES } from "../agents/hosts/host.ts";
import { Exit } from "../failure.ts";
import { DEFAULT_CAPS, RUNS_A_TASK } from "../team/lanes/caps.ts";
import { TIERS } from "../team/roster/roles.ts";
import { SANDBOX_MODES } from "../team/sandbox/mode.ts";
import { leftAloneText } from "../team/tracker/feedback.ts";
import { lines, oneLine, some } from "../text.ts";
import { bareCommand, f } from "./core/command.ts";

export function briefFields() {
  return {
    brief: f.optional(f.text("what you want")),
    branch: f.optional(f.title("cut this branch for the brief, and leave your checkout alone")),
    pr: f.flag("work on a branch and, at STOP, push it and open one pull request"),
    plan: f.flag("stop after planning, until you approve the criteria and tasks"),
    quick: f.flag("for a small change: skip planning, and use one author and one reviewer"),
  };
}

export function supervisorFields() {
  const { lanes, laneMinutes, maxRuns, maxHours, maxUsd, maxTokens } = DEFAULT_CAPS;
  return {
    issues: f.optional(f.title("while it stays: take each issue with this label to a pull request")),
    host: f.optional(
      f.choice(HOST_NAMES, "the program that runs the agents (default: as last time, else the first on the PATH)"),
    ),
    laneCommand: f.optional(f.shell("for --host command: the lane, which gets its packet on standard input")),
    model: f.optional(f.title("the model for roles that `model set` gives none")),
    sandbox: f.optional(
      f.choice(
        SANDBOX_MODES,
        "network opens the network; off leaves the project's commands outside; none, for a container, has no sandbox (default on; none for --host command)",
      ),
    ),
    roster: f.optional(f.choice(TIERS, "the tier to staff (default core, for a new team)")),
    agents: f.optional(f.itemsAre("roles", f.list(f.name(""), "instances to staff, in place of a tier"))),
    lanes: f.optional(f.whole(`the most agents at once (default ${lanes})`, 1, 256)),
    laneMinutes: f.optional(f.positive(`the longest that one run may take (default ${laneMinutes})`)),
    maxRuns: f.optional(
      f.whole(`the most runs (default ${maxRuns}, or ${RUNS_A_TASK} a planned task if that is more)`, 1),
    ),
    maxHours: f.optional(f.positive(`the longest that it goes on (default ${maxHours})`)),
    maxUsd: f.optional(f.positive(`the most cost, where the host reports it (default ${maxUsd})`)),
    maxTokens: f.optional(f.whole(`the most tokens, where the host reports them (default ${maxTokens})`, 1)),
  };
}

bareCommand({
  name: "run",
  summary: "Take a brief to STOP with real agents, setting the team up if need be; with no brief, carry on",
  access: { effect: "changes", who: "person", from: "terminal" },
  args: ["brief"],
  input: () => ({
    ...briefFields(),
    issue: f.optional(f.title("take the brief from this issue, by number or address; its pull request closes it")),
    ...supervisorFields(),
    stay: f.flag("go on waiting for work after STOP or a question, as `up` does"),
  }),
  runBare: async (request, caller) => (await import("../agents/supervisor/launch.ts")).runSupervisor(request, caller),
  exit: ({ outcome }) => (outcome === "stop" ? Exit.yes : Exit.waiting),
  text: ({ report, path, pulls }) =>
    lines(
      `\n${report}\nThis is also in ${path}`,
      pulls.map(({ branch, url, unpushed, leftAlone }) =>
        lines(
          `The pull request of ${branch}: ${oneLine(url)}`,
          unpushed.length > 0 && `  It lacks ${some(unpushed)} until the next STOP, so do not merge it yet.`,
          leftAlone ? `  ${leftAloneText(leftAlone)}` : undefined,
        ),
      ),
    ),
});
