import { lines } from "../text.ts";
import { bareCommand, f } from "./core/command.ts";
import { launcher, supervisorFields } from "./run.ts";

bareCommand({
  name: "up",
  summary: "Start the supervisor in the background; it waits for work until `down` or a cap",
  access: { effect: "changes", who: "person", from: "terminal" },
  input: () => ({ ...supervisorFields(), check: f.flag("show what would change, and change nothing") }),
  runBare: async ({ check = false, ...request }, caller) =>
    (await launcher()).startInBackground(request, caller, check),
  text: ({ running, started, lanes, add, notes }) =>
    lines(
      started
        ? "The supervisor is running; `teamwork status` shows its lanes, and `teamwork down` stops it."
        : running
          ? "A supervisor is already running; nothing changes."
          : "It would start a supervisor.",
      add.length > 0 && `${started ? "Added" : "It would add"} ${add.join(", ")}.`,
      !running &&
        lanes.map(
          ({ agent, host, model, next }) =>
            `  ${agent} on ${host}${model ? ` (${model})` : ""}${next ? `: ${next}` : ""}`,
        ),
      notes,
    ),
});
