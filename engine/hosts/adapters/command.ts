import type { Adapter } from "../host.ts";

export const command: Adapter = {
  name: "command",
  title: "The lane command",
  program: "/bin/sh",
  sandboxed: false,
  launch({ laneCommand }) {
    if (!laneCommand) throw new Error("--lane-command does not name one.");
    return { args: ["-c", laneCommand] };
  },
};
