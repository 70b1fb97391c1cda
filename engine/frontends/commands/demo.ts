import { bareCommand, f } from "../../commands/core/command.ts";

bareCommand({
  name: "demo",
  summary: "Take a small real project from a brief to STOP with scripted lanes, in a temporary folder",
  access: { effect: "changes", who: "anyone", from: "terminal" },
  input: () => ({
    keep: f.flag("keep the project, to look around in it"),
    ui: f.flag("show it live on the board, which stays up until interrupted"),
  }),
  runBare: async (options, caller) => (await import("../demo/run.ts")).runDemo(options, caller.narrate ?? (() => {})),
  text: ({ verdict, landed, records, seconds, project }) =>
    `${verdict} after ${seconds} s: ${landed} tasks landed, ${records} ledger records verified.\n${project ? `The project is kept in ${project}` : "Add --keep to look around in the project afterwards."}`,
});
