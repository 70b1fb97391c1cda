import { diagnose } from "../agents/doctor.ts";
import { Exit } from "../failure.ts";
import { lines, oneLine, table } from "../text.ts";
import { bareCommand, f } from "./core/command.ts";

bareCommand({
  name: "doctor",
  summary: "Check the machine and the team, run the gates on the base, and name the cure for what is wrong",
  access: { effect: "runs", who: "anyone", from: "mcp" },
  input: () => ({ quick: f.flag("set up no checkout, and run no gate") }),
  runBare: (input, caller) => diagnose(caller, input),
  exit: ({ ok }) => (ok ? Exit.yes : Exit.no),
  text: ({ checks }) =>
    lines(table(checks.map(({ status, name, message, hint = "" }) => [status, name, oneLine(`${message} ${hint}`)]))),
});
