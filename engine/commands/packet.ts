import { packetOf } from "../agents/packets/packet.ts";
import { quickVerdict } from "../delivery/loop/verdict.ts";
import { nothingToDo } from "../failure.ts";
import type { Session } from "../project/session.ts";
import { isSupervised } from "../project/supervision.ts";
import { basesInPlay } from "../team/briefs/scope.ts";
import { nextWork } from "../team/lanes/next-work.ts";
import { clearable, nextTaskless, nextUrgentTaskless } from "../team/lanes/taskless.ts";
import type { LaneWork } from "../team/lanes/work.ts";
import { command, f } from "./core/command.ts";
import { instanceMeant } from "./core/execute.ts";

/** The work that the instance is doing now, or else what a supervisor would give it next. */
async function workFor(session: Session, instance: string): Promise<Omit<LaneWork, "events"> | undefined> {
  const turn = session.turn(instance);
  const running = session.state.lanes.running[instance];
  if (running?.task && session.state.tasks.get(running.task)) return running;
  const chosen = nextUrgentTaskless(turn, [instance]) ?? nextWork(turn, [instance]);
  if (chosen) return chosen;
  for (const base of basesInPlay(turn)) {
    const { reasons, fingerprint } = await quickVerdict(session, { base });
    const fix = nextTaskless({ ...turn, base }, "fix", clearable({ ...turn, base }, reasons, fingerprint), [instance]);
    if (fix) return fix;
  }
  return undefined;
}

command({
  name: "packet",
  summary:
    "Print what a supervisor would give this instance now: charter, sandbox, memory, assignment and finishing commands",
  access: { effect: "reads", who: "anyone", from: "box" },
  showsMail: true,
  args: ["agent"],
  input: () => ({ agent: f.optional(f.name("the instance (default: whoever acts)")) }),
  async run({ agent: name }, session) {
    const agent = instanceMeant(session, name);
    const chosen = await workFor(session, agent);
    if (!chosen) throw nothingToDo("nothing-to-do", `There is nothing for ${agent} to do now.`, "Run `teamwork loop`.");
    // With no supervisor, a subagent reads the packet. It has no box, and works among the user's own files.
    const mode = (isSupervised(session.team.paths) && session.state.lanes.sandbox) || "none";
    const packet = await packetOf(session, chosen, { sandbox: { mode, withheld: [] }, isTrial: mode !== "none" });
    return { agent, work: chosen.work, task: chosen.task ?? null, packet };
  },
  text: ({ packet }) => packet.trimEnd(),
});
