import { join } from "node:path";

/** What is to run. Its daemon ends it as soon as this file says anything else, or is gone. */
export interface DevOrder {
  token: string;
  /** A task's id, or `base`. */
  target: string;
  path: string;
  command: string;
}

/** The daemon's answer to the order with this token: the command has started, or has ended with `exit`. */
export interface DaemonAnswer {
  token: string;
  exit?: number;
}

/** Gives a daemon its token and its folder. */
export const DAEMON_VARIABLE = "TEAMWORK_DEV_KEEPER";

export type DevFiles = Record<"folder" | "order" | "answer" | "log" | "olderLog" | "running" | "turn", string>;

export function devFiles(folder: string): DevFiles {
  return {
    folder,
    order: join(folder, "Order.json"),
    answer: join(folder, "Answer.json"),
    log: join(folder, "Dev.log"),
    olderLog: join(folder, "Dev.1.log"),
    /** The lock that the daemon holds until the last of the command's processes has ended. */
    running: join(folder, "Running.lock"),
    /** The lock that starts and stops take turns by. */
    turn: join(folder, "Turn.lock"),
  };
}
