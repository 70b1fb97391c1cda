import { execFileSync, spawnSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import glob from "fast-glob";
import { copyPackage } from "../../support/package.ts";

/** A folder's name that a careless hook command would not survive. */
export const AWKWARD = "café d'été $(x) & co!";

/** Every file under a folder but git's and saved bytecode, with its content. */
export function snapshot(folder) {
  const paths = glob.sync("**", { cwd: folder, dot: true, ignore: ["**/.git/**", "**/Bytecode/**"] });
  return Object.fromEntries(paths.map((path) => [path, readFileSync(join(folder, path), "latin1")]));
}

export function shell(project, command) {
  return execFileSync("sh", ["-c", command], { cwd: project.root, env: project.env, encoding: "utf8" });
}

/**
 * Makes the project run a copy of the package, and gives its folder. From the checkout under test, `refresh` would
 * fetch and fast-forward that checkout.
 */
export function usePackageCopy(project) {
  const folder = copyPackage(join(project.folder, "package"));
  useEngine(project, folder);
  return folder;
}

export function useEngine(project, folder) {
  project.run = async (...args) => {
    const options = { cwd: project.root, env: project.env, encoding: "utf8" };
    const { status, stdout, stderr } = spawnSync(
      process.execPath,
      [join(folder, "dist/teamwork.cjs"), ...args],
      options,
    );
    return { exit: status, stdout, stderr, json: args.includes("--json") ? JSON.parse(stdout) : undefined };
  };
}
