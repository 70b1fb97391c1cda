import { spawn } from "node:child_process";

/** Starts housekeeping that outlives this process, and that nobody waits for. Whoever comes next must cope without it. */
export function startChore([program = "", ...args]: readonly string[]): void {
  spawn(program, args, { cwd: "/", stdio: "ignore", detached: true })
    .on("error", () => {})
    .unref();
}
