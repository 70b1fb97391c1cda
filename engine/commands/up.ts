import type { BackgroundStart } from "../agents/supervisor/background.ts";
import { lines } from "../text.ts";
import { bareCommand, f } from "./core/command.ts";
import { briefFields, supervisorFields } from "./run.ts";

function outcomeOf({ running, started, resumed, brief }: BackgroundStart): string {
  if (started) return "The supervisor is running; `teamwork status` shows its lanes, and `teamwork down` stops it.";
  if (brief) return `The supervisor that is running has brief ${brief}, under its own host and caps.`;
  if (resumed) return "The team goes on.";
  return running ? "A supervisor is already running; nothing changes." : "It would start a supervisor.";
}

bareCommand({
  name: "up",
  summary: "Start the supervisor in the background, perhaps with a brief; it waits for work until `down` or a cap",
  access: { effect: "changes", who: "person", from: "terminal" },
  onBoard: [
    "brief",
    "branch",
    "pr",
    "plan",
    "quick",
    "host",
    "model",
    "lanes",
    "laneMinutes",
    "maxRuns",
    "maxHours",
    "maxUsd",
    "maxTokens",
  ],
  args: ["brief"],
  input: () => ({
    ...briefFields(),
    ...supervisorFields(),
    check: f.flag("show what would change, and change nothing"),
  }),
  runBare: async ({ check = false, ...request }, caller) =>
    (await import("../agents/supervisor/background.ts")).startInBackground(request, caller, check),
  text: (result) => {
    const { running, started, lanes, add, notes } = result;
    return lines(
      outcomeOf(result),
      add.length > 0 && `${started ? "Added" : "It would add"} ${add.join(", ")}.`,
      !running &&
        lanes.map(
          ({ agent, host, model, next }) =>
            `  ${agent} on ${host}${model ? ` (${model})` : ""}${next ? `: ${next}` : ""}`,
        ),
      notes,
    );
  },
});
