import { permissionPrompts } from "../agents/hosts/conversations.ts";
import { openTeam } from "../delivery/open-team.ts";
import { folderOf, teamNames } from "../project/choose-team.ts";
import type { Caller } from "../project/session.ts";
import { isSupervised } from "../project/supervision.ts";
import { locateProject } from "../system/git/locate.ts";
import { sleep } from "../system/sleep.ts";
import { type LaneStatus, laneRows, laneStatuses } from "../team/lanes/status.ts";
import { lines } from "../text.ts";
import { bareCommand, f } from "./core/command.ts";

interface TeamStatus {
  team: string;
  supervisor: boolean;
  lanes: LaneStatus[];
  pauses: { provider: string; until?: string; outage?: string }[];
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

function statusText(result: TeamStatus | { teams: TeamStatus[] }): string {
  return lines(
    ("teams" in result ? result.teams : [result]).map(({ team, supervisor, lanes, pauses, questions }) =>
      lines(
        `${team}: ${supervisor ? "the supervisor is running" : "no supervisor is running"}.`,
        laneRows(lanes, Date.now()),
        pauses.map(
          ({ provider, until, outage }) =>
            `${provider} is paused for ${outage ? "an outage" : "a rate limit"} until ${until}.`,
        ),
        questions > 0 && "A question waits for you: teamwork ask list",
      ),
    ),
  );
}

bareCommand({
  name: "status",
  summary: "Show each lane as running, waiting, done, failed or lost",
  access: { effect: "reads", who: "anyone", from: "box" },
  input: () => ({
    byTeam: f.limited({ from: "mcp" }, f.flag("show every team of the project")),
    watch: f.endless("keep showing it as it changes, until interrupted"),
  }),
  async runBare({ byTeam, watch }, caller) {
    const project = byTeam ? locateProject(folderOf(caller)) : undefined;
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
