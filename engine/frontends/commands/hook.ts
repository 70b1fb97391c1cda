import { bareCommand, f } from "../../commands/core/command.ts";
import { refusal } from "../../failure.ts";
import { readInput } from "../../system/files/read.ts";

bareCommand({
  name: "hook",
  summary:
    "Answer the agent host's hook event on standard input; it acts only in conversations that have joined a team",
  access: { effect: "changes", who: "anyone", from: "terminal" },
  needsNoTeam: true,
  input: () => ({
    host: f.optional(f.text("the host that calls; it marks the entry in the host's settings, and changes no answer")),
    leave: f.flag("take this conversation out of the team, until it next runs `teamwork load`"),
  }),
  async runBare({ leave }, caller): Promise<{ stdout: string; exit: 0 | 2 } | { left: true }> {
    if (!leave) {
      const answer = await (await import("../hooks/answer.ts")).answerHook(() => readInput("-"), caller);
      if (answer.stderr) caller.warn?.(answer.stderr);
      return answer;
    }
    if (caller.env.TEAMWORK_AGENT) {
      const hint = "Give the work back with `teamwork task release <task>`, or start the host without that variable.";
      throw refusal("cannot-leave", "TEAMWORK_AGENT makes this conversation a lane.", hint);
    }
    (await import("../hooks/joining.ts")).leaveByVariable(caller);
    return { left: true };
  },
  exit: (result) => ("exit" in result ? result.exit : 0),
  text: (result) =>
    "left" in result ? "The hooks leave this conversation alone until it runs `teamwork load`." : result.stdout,
});
