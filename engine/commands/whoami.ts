import { lines } from "../text.ts";
import { command } from "./core/command.ts";
import { members } from "./roster.ts";

command({
  name: "whoami",
  summary: "Show who a command would act as here",
  access: { effect: "reads", who: "anyone", from: "box" },
  run(_, session) {
    const [{ name: agent, ...member }] = members(session.state, [session.by]) as [ReturnType<typeof members>[number]];
    return { agent, ...member, team: session.team.name, task: session.taskHere()?.id ?? null };
  },
  text: ({ agent, team, reportsTo, holds, task }) =>
    lines(
      `${agent}, in the team ${team}, reporting to ${reportsTo}.`,
      holds.length > 0 && `Holds ${holds.join(", ")}.`,
      task && `This is the worktree of ${task}.`,
    ),
});
