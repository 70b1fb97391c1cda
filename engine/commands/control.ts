import { resolve } from "node:path";
import { nothingToDo, refusal } from "../failure.ts";
import { readRange, sizeOf } from "../files/read.ts";
import { permissionPrompts } from "../hosts/conversations.ts";
import { teamNames } from "../project/choose-team.ts";
import { locateProject } from "../project/locate.ts";
import { openTeam } from "../project/open.ts";
import type { Caller } from "../project/session.ts";
import { isSupervised, laneLog } from "../project/supervision.ts";
import { sleep } from "../sleep.ts";
import { type LaneStatus, laneStatuses } from "../team/lanes/status.ts";
import { duration } from "../team/lanes/usage.ts";
import { findInstance } from "../team/roster/names.ts";
import { requireRight } from "../team/turn.ts";
import { lines, oneLine, some, table } from "../text.ts";
import { bareCommand, command } from "./command.ts";
import * as f from "./fields.ts";

const down = bareCommand({
  name: "down",
  summary: "Stop the supervisor and every process of its lanes; all work is kept",
  effect: "writes",
  input: () => ({
    purge: f.flag("also remove its logs, remembered options and finished worktrees; never unmerged work"),
  }),
  runBare: async ({ purge = false }, caller) => (await import("../supervisor/shutdown.ts")).shutDown(caller, purge),
  text: ({ stopped, removed }) =>
    lines(
      stopped ? "The supervisor and its lanes have ended." : "No supervisor was running.",
      removed.length > 0 && `Removed ${some(removed)}.`,
    ),
});

function switchCommand(name: "start" | "stop", summary: string) {
  return command({
    name,
    summary,
    effect: "writes",
    args: ["agent"],
    input: () => ({ agent: f.name("the instance") }),
    async run({ agent: typed }, session) {
      const { team } = session;
      const agent = findInstance(session.state.roster, typed);
      await session.commit((turn) => {
        requireRight(turn, "dispatch", `${name} a lane`);
        if (turn.state.lanes.stopped.includes(agent) === (name === "stop")) return [];
        return [{ type: name === "stop" ? "lane.stopped" : "lane.resumed", instance: agent }];
      });
      for (let waits = 0; name === "stop" && team.state.lanes.running[agent] && isSupervised(team.paths); waits++) {
        if (waits > 300) throw refusal("still-running", `${agent} has not ended yet.`, "Run `teamwork status`.");
        await sleep(50);
        await team.refresh();
      }
      return { agent, stopped: name === "stop", supervised: isSupervised(team.paths) };
    },
    text: ({ agent, stopped, supervised }) => {
      if (stopped) return `${agent} is stopped, with its work kept. \`teamwork start ${agent}\` lets it run again.`;
      return `${agent} runs whenever it has something to do${supervised ? "." : ", once `teamwork up` has started a supervisor."}`;
    },
  });
}

interface TeamStatus {
  team: string;
  supervisor: boolean;
  lanes: LaneStatus[];
  pauses: { provider: string; until?: string }[];
  questions: number;
}

async function statusOf(caller: Caller): Promise<TeamStatus> {
  const team = await openTeam(caller);
  try {
    const { state } = team;
    const supervisor = isSupervised(team.paths);
    const prompts = permissionPrompts(team.paths, state.activity);
    const pauses = state.lanes.pauses.filter(({ until }) => until && Date.parse(until) > team.store.now());
    return {
      team: team.name,
      supervisor,
      lanes: laneStatuses(state, supervisor, team.machine?.name).map((lane): LaneStatus => {
        const since = prompts.get(lane.agent);
        return since ? { ...lane, status: "waiting", since, note: "at a permission prompt" } : lane;
      }),
      pauses,
      questions: Object.keys(state.questions).length,
    };
  } finally {
    team.close();
  }
}

export function laneRows(lanes: readonly LaneStatus[]): string[] {
  const age = (since?: string): string => (since ? duration(Date.now() - Date.parse(since)) : "");
  return table(
    lanes.map(({ agent, status, work = "", task = "", since, note = "" }) => [
      `  ${agent}`,
      status,
      `${work} ${task}`.trim(),
      age(since),
      oneLine(note, 80),
    ]),
  );
}

function statusText(result: TeamStatus | { teams: TeamStatus[] }): string {
  return lines(
    ("teams" in result ? result.teams : [result]).map(({ team, supervisor, lanes, pauses, questions }) =>
      lines(
        `${team}: ${supervisor ? "the supervisor is running" : "no supervisor is running"}.`,
        laneRows(lanes),
        pauses.map(({ provider, until }) => `${provider} is paused for a rate limit until ${until}.`),
        questions > 0 && "A question waits for you: teamwork ask list",
      ),
    ),
  );
}

const status = bareCommand({
  name: "status",
  summary: "Show each lane as running, waiting, done, failed or lost",
  effect: "reads",
  input: () => ({
    byTeam: f.flag("show every team of the project"),
    watch: f.flag("keep showing it as it changes, until interrupted"),
  }),
  async runBare({ byTeam, watch }, caller) {
    const project = byTeam ? locateProject(resolve(caller.cwd, caller.project ?? ".")) : undefined;
    const look = async () =>
      project
        ? { teams: await Promise.all(teamNames(project).map((team) => statusOf({ ...caller, team }))) }
        : statusOf(caller);
    for (let shown = ""; watch; await sleep(1000)) {
      const now = await look();
      const same = JSON.stringify(now) === shown;
      shown = JSON.stringify(now);
      if (caller.screen) caller.screen(statusText(now).split("\n"));
      else if (!same) caller.narrate?.(statusText(now));
    }
    return look();
  },
  text: statusText,
});

const MOST_LOG_BYTES = 256 * 1024;

const logs = command({
  name: "logs",
  summary: "Show what a lane said and ran, or what the supervisor did",
  effect: "reads",
  args: ["agent"],
  short: { follow: "f" },
  input: () => ({
    agent: f.optional(f.name("the instance (default: the supervisor's own log)")),
    follow: f.flag("keep printing as it grows, until interrupted"),
    lines: f.optional(f.whole("how many of the last lines (default 100)", 1)),
  }),
  async run({ agent: typed = "supervisor", follow, lines: most = 100 }, { team, state, caller }) {
    const name = typed.toLowerCase();
    const agent =
      name === "supervisor" || state.roster.retired.includes(name) ? name : findInstance(state.roster, name);
    const path = laneLog(team.paths, agent);
    let end = sizeOf(path);
    const log = readRange(path, Math.max(0, end - MOST_LOG_BYTES), MOST_LOG_BYTES)
      .toString()
      .trimEnd()
      .split("\n")
      .slice(-most)
      .join("\n");
    if (!follow && end === 0) throw nothingToDo("no-log", `${agent} has no log yet.`, "Run `teamwork status`.");
    if (follow && log !== "") caller.narrate?.(log);
    while (follow) {
      await sleep(200);
      if (sizeOf(path) < end) end = 0;
      const added = readRange(path, end);
      const whole = added.subarray(0, added.lastIndexOf("\n") + 1);
      end += whole.length;
      if (whole.length > 0) caller.narrate?.(whole.toString().slice(0, -1));
    }
    return { agent, path, log };
  },
  text: ({ log }) => log,
});

export const commands = [
  down,
  switchCommand("start", "Let a stopped instance run again"),
  switchCommand("stop", "End an instance's run, and start no more for it; its work is kept"),
  status,
  logs,
];
