import picomatch from "picomatch";
import { stringify } from "yaml";
import { detectFrom } from "../../engine/delivery/checks/detect.ts";

/** Detection on files in memory. One that is not given as text is written as YAML or JSON, by its name. */
export function detect(files, folder = "") {
  const read = (path) => {
    const content = files[path] ?? "";
    return typeof content === "string"
      ? content
      : path.endsWith(".json")
        ? JSON.stringify(content)
        : stringify(content);
  };
  const find = (globs) => Object.keys(files).filter((path) => globs.some((glob) => picomatch.isMatch(path, glob)));
  const found = detectFrom({ has: (path) => Object.hasOwn(files, path), read, find }, folder);
  return { ...found, commands: found.gates.map(({ command }) => command) };
}

export const scripts = (all, more = {}) => ({ "package.json": { scripts: all, ...more } });

/** A workflow of one job. A step that is text is its `run`. */
export function workflow(steps, job = {}, top = {}, name = "ci") {
  const jobs = { main: { steps: steps.map((step) => (typeof step === "string" ? { run: step } : step)), ...job } };
  return { [`.github/workflows/${name}.yml`]: { on: ["push", "pull_request"], jobs, ...top } };
}
