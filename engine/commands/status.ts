import { presenceIn, withPresence } from "../agents/hosts/presence.ts";
import { noticeText, type RunNotice, workflowNotices } from "../automation/workflows/attention.ts";
import { openTeam, withTeam } from "../delivery/open-team.ts";
import { folderOf, teamNames } from "../project/choose-team.ts";
import { laneStatusesOf, supervisedElsewhere } from "../project/liveness.ts";
import { type Caller, Session } from "../project/session.ts";
import { isSupervised } from "../project/supervision.ts";
import { locateProject } from "../system/git/locate.ts";
import { sleep } from "../system/sleep.ts";
import { findBrief } from "../team/briefs/lookup.ts";
import { tasksAwaitingApproval } from "../team/landing/approval.ts";
import { type LaneStatus, laneRows, livePauses } from "../team/lanes/status.ts";
import { livePeers } from "../team/shared/machines.ts";
import { lines, oneLine, some } from "../text.ts";
import { bareCommand, f } from "./core/command.ts";
import { type BriefRow, briefLine, briefRows } from "./parts/brief-rows.ts";

const MOST_BRIEFS = 10;

interface TeamStatus {
  team: string;
  supervisor: boolean;
  /** The other machines on which one runs. */
  elsewhere: string[];
  /** What to do about work that waits for an instance which none of them runs. */
  unserved?: string;
  paused: boolean;
  /** The open ones, or the one that was asked for. */
  briefs: BriefRow[];
  lanes: LaneStatus[];
  pauses: { provider: string; until?: string; outage?: string }[];
  questions: number;
  /** The open runs, and each workflow's latest if it failed, until `workflow clean`. */
  workflows: RunNotice[];
}

async function unservedOf(session: Session): Promise<string | undefined> {
  const beats = session.team.machine?.store.heard?.beats;
  if (!beats || livePeers(beats).length === 0) return undefined;
  const { unservedInstances, unservedWork } = await import("../team/shared/unserved.ts");
  return unservedWork(session.turn(), unservedInstances(session.turn(), beats), []);
}

function supervisorText(isHere: boolean, elsewhere: readonly string[]): string {
  if (elsewhere.length === 0) return isHere ? "the supervisor is running" : "no supervisor is running";
  return `a supervisor is running ${isHere ? "here and " : ""}on ${some(elsewhere)}`;
}

async function statusOf(caller: Caller, brief?: number): Promise<TeamStatus> {
  return withTeam(openTeam(caller), async (team) => {
    const { state } = team;
    const supervisor = isSupervised(team.paths);
    const asked = brief && findBrief(state, brief).number;
    const isOnIt = ({ agent }: LaneStatus): boolean =>
      !asked || (state.lanes.running[agent] ?? state.lanes.last[agent])?.brief === asked;
    const [session, presence] = [new Session(team, caller), presenceIn(team)];
    const pauses = livePauses(state, team.store.now());
    return {
      team: team.name,
      supervisor,
      elsewhere: supervisedElsewhere(team),
      unserved: await unservedOf(session),
      paused: Boolean(state.lanes.paused) && (supervisor || team.isShared()),
      briefs: (await briefRows(session)).filter(({ number, closed }) => (asked ? number === asked : !closed)),
      lanes: laneStatusesOf(team)
        .filter(isOnIt)
        .map((lane) => withPresence(lane, presence)),
      pauses,
      questions: Object.keys(state.questions).length + tasksAwaitingApproval(team).length,
      workflows: asked ? [] : workflowNotices(session),
    };
  });
}

function statusText(result: TeamStatus | { teams: TeamStatus[] }): string {
  return lines(
    ("teams" in result ? result.teams : [result]).map(
      ({ team, supervisor, elsewhere, unserved, paused, briefs, lanes, pauses, questions, workflows }) =>
        lines(
          `${team}: ${supervisorText(supervisor, elsewhere)}.`,
          unserved,
          paused && "The team is paused; `teamwork up` lets it go on.",
          briefs.slice(-MOST_BRIEFS).map((brief) => `${briefLine(brief)}: ${oneLine(brief.text, 60)}`),
          laneRows(lanes, Date.now()),
          pauses.map(
            ({ provider, until, outage }) =>
              `${provider} is paused for ${outage ? "an outage" : "a rate limit"} until ${until}.`,
          ),
          workflows.slice(-MOST_BRIEFS).map(noticeText),
          questions > 0 && "A question waits for you: teamwork ask list",
        ),
    ),
  );
}

bareCommand({
  name: "status",
  summary: "Show the open briefs, and each lane as running, waiting, done, failed or lost",
  access: { effect: "reads", who: "anyone", from: "box" },
  input: () => ({
    brief: f.brief("only this brief, and the lanes on it"),
    byTeam: f.limited({ from: "mcp" }, f.flag("show every team of the project")),
    watch: f.endless("keep showing it as it changes, until interrupted"),
  }),
  async runBare({ brief, byTeam, watch }, caller) {
    const project = byTeam ? locateProject(folderOf(caller)) : undefined;
    const look = async () =>
      project
        ? { teams: await Promise.all(teamNames(project).map((team) => statusOf({ ...caller, team }))) }
        : statusOf(caller, brief);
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
