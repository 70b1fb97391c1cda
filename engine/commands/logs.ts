import { nothingToDo } from "../failure.ts";
import { withLocalTimes } from "../local-time.ts";
import { laneLog } from "../project/supervision.ts";
import { readRange, sizeOf } from "../system/files/read.ts";
import { sleep } from "../system/sleep.ts";
import { findInstanceOrRetired } from "../team/roster/names.ts";
import { command, f } from "./core/command.ts";

/** Of the end of the log. The board pages through all of it. */
const MOST_LOG_BYTES = 4 * 1024 * 1024;

command({
  name: "logs",
  summary: "Show what a lane said and ran, or what the supervisor did",
  access: { effect: "reads", who: "anyone", from: "box" },
  args: ["agent"],
  short: { follow: "f" },
  input: () => ({
    agent: f.optional(f.name("the instance (default: the supervisor's own log)")),
    follow: f.endless("keep printing as it grows, until interrupted"),
    lines: f.optional(f.whole("how many of the last lines (default 100)", 1)),
  }),
  async run({ agent: typed = "supervisor", follow, lines: most = 100 }, { team, state, caller }) {
    const name = typed.toLowerCase();
    const agent = name === "supervisor" ? name : findInstanceOrRetired(state.roster, name);
    const path = laneLog(team.paths, agent);
    let end = sizeOf(path);
    const tail = readRange(path, Math.max(0, end - MOST_LOG_BYTES), MOST_LOG_BYTES).toString();
    const log = withLocalTimes(tail.trimEnd().split("\n").slice(-most).join("\n"));
    if (!follow && end === 0) throw nothingToDo("no-log", `${agent} has no log yet.`, "Run `teamwork status`.");
    if (follow && log !== "") caller.narrate?.(log);
    while (follow) {
      await sleep(200);
      if (sizeOf(path) < end) end = 0;
      const added = readRange(path, end);
      const whole = added.subarray(0, added.lastIndexOf("\n") + 1);
      end += whole.length;
      if (whole.length > 0) caller.narrate?.(withLocalTimes(whole.toString().slice(0, -1)));
    }
    return { agent, path, log };
  },
  text: ({ log }) => log,
});
