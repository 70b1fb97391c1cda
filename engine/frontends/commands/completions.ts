import { bareCommand, f } from "../../commands/core/command.ts";

bareCommand({
  name: "completions",
  summary:
    "Print a script that completes commands, flags and choices; load it with `source <(teamwork completions bash)`",
  access: { effect: "reads", who: "anyone", from: "library" },
  needsNoTeam: true,
  args: ["shell"],
  input: () => ({ shell: f.choice(["bash", "zsh", "fish"], "the shell") }),
  async runBare({ shell }) {
    const { completionScript } = await import("../cli/completions.ts");
    return { shell, script: await completionScript(shell) };
  },
  text: ({ script }) => script,
});
