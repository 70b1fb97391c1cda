import { BASE, type DevStatus, showDev, startDev, stopDev } from "../delivery/dev/control.ts";
import { DAEMON_VARIABLE, runDaemon } from "../delivery/dev/daemon.ts";
import { badInput } from "../failure.ts";
import type { Session } from "../project/session.ts";
import { findBrief } from "../team/briefs/lookup.ts";
import { baseOfBrief } from "../team/briefs/scope.ts";
import { indent, lines, oneLine } from "../text.ts";
import { bareCommand, type Command, f } from "./core/command.ts";
import { withSession } from "./core/execute.ts";

function targetOf({ base }: Session, typed: string): string {
  if (f.task().safeParse(typed).success) return typed;
  if (typed.toLowerCase() === BASE || typed === base.name) return BASE;
  const hint = "Run `teamwork dev base`, or give a task id from `teamwork branch list`.";
  throw badInput(`"${oneLine(typed, 80)}" is neither a task id nor the base.`, hint);
}

const dev: Command = bareCommand({
  name: "dev",
  summary: "Run Worktree.DevCommand on a task or the base, in place of what was running; alone, show what runs",
  access: { effect: "runs", who: "anyone", from: "mcp" },
  onBoard: ["task", "brief", "stop"],
  args: ["task"],
  input: () => ({
    task: f.optional(f.text("a task, or base")),
    brief: f.brief("in place of a task: the branch that this brief lands on"),
    stop: f.flag("end what is running, with every process that it started"),
  }),
  slow: ({ task, brief }) => (task ?? brief) !== undefined,
  // The daemon is started as this same command. It opens no team, so that it keeps running if the team breaks.
  async runBare({ task, brief, stop }, caller): Promise<Partial<DevStatus>> {
    if (caller.env[DAEMON_VARIABLE]) return runDaemon(caller.env).then(() => ({ running: false }));
    if (task !== undefined && brief !== undefined)
      throw badInput("Only one thing runs at a time.", "Give a task or --brief, not both.");
    if (stop && (task ?? brief) !== undefined)
      throw badInput("--stop takes no task, since only one runs.", "Run `teamwork dev --stop`.");
    return withSession(dev, {}, caller, (session) => {
      if (task !== undefined) return startDev(session, targetOf(session, task));
      if (brief !== undefined)
        return startDev(session.on(baseOfBrief(session, findBrief(session.state, brief).number)), `brief ${brief}`);
      return stop ? stopDev(session) : showDev(session);
    });
  },
  text: ({ running, target, worktree, log, stopped, output }, { stop }) =>
    lines(
      stopped && `Stopped ${stopped}.`,
      !stop && `${target} ${running ? "is running" : "ran to its end"} in ${worktree}`,
      !!output && indent(output),
      running && [`Log: ${log}`, "End it with: teamwork dev --stop"],
    ),
});
