import { mkdirSync, mkdtempSync, realpathSync } from "node:fs";
import { join } from "node:path";
import { refusal } from "../failure.ts";
import { removeTree } from "../system/files/write.ts";
import type { Backend } from "../system/process/box.ts";
import { runShell } from "../system/process/shell.ts";
import { oneLine } from "../text.ts";
import { passedVariables } from "./environment.ts";
import { toolchainPaths } from "./toolchains.ts";

const TRIAL_MS = 60_000;

/** `TEAMWORK_SANDBOX=srt` runs the backend of macOS on Linux, which is how it is tested. */
export async function chooseBackend(env: NodeJS.ProcessEnv): Promise<Backend> {
  return process.platform === "darwin" || env.TEAMWORK_SANDBOX === "srt"
    ? (await import("./srt.ts")).srt(env)
    : (await import("./bubblewrap.ts")).bubblewrap(env);
}

/** Runs a shell command in a real box that holds no project. Throws, with the cure, where no box can start. */
export async function tryInBox(
  backend: Backend,
  env: NodeJS.ProcessEnv,
  project: string,
  { command = "true", readable = [] as string[] } = {},
): Promise<{ exit: number; output: string }> {
  const folder = realpathSync(mkdtempSync("/tmp/teamwork-trial-"));
  const [home, tmp, bin] = [join(folder, "Home"), join(folder, "Tmp"), join(folder, "Bin")];
  const STARTED = "The box has started.";
  try {
    for (const each of [home, tmp, bin]) mkdirSync(each);
    const plan = { cwd: bin, home, tmp, bin, writable: [], hidden: [], openNetwork: false, owned: true };
    const { exit, output } = await backend
      .enter({ ...plan, readable: [...toolchainPaths(env, project), ...readable, bin] })
      .then((entry) =>
        runShell(`echo ${STARTED}\n${command}`, "/", { ...passedVariables(env, [], false), ...entry.env }, TRIAL_MS, {
          box: entry.words,
        }),
      );
    const [, inside] = output.split(`${STARTED}\n`);
    if (inside !== undefined) return { exit, output: inside };
    const hint = `${backend.cure(output)} In a container, which is a box already, add --sandbox none.`;
    throw refusal("no-sandbox", `The sandbox cannot start here: ${oneLine(output, 200) || `exit ${exit}`}`, hint);
  } finally {
    await removeTree(folder);
  }
}
