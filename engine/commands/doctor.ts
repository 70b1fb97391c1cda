import { diagnose } from "../agents/doctor.ts";
import { Exit } from "../failure.ts";
import { lines, oneLine, table } from "../text.ts";
import { bareCommand } from "./core/command.ts";

bareCommand({
  name: "doctor",
  summary: "Check the machine and the team, and name the classes of gate that have no command",
  access: { effect: "probes", who: "anyone", from: "mcp" },
  runBare: (_, caller) => diagnose(caller),
  exit: ({ ok }) => (ok ? Exit.yes : Exit.no),
  text: ({ checks }) =>
    lines(table(checks.map(({ status, name, message, hint = "" }) => [status, name, oneLine(`${message} ${hint}`)]))),
});
