import picomatch from "picomatch";
import type { Assignment, Task } from "../../team/tasks/task.ts";
import { isLockfile } from "../checks/package-files.ts";

/** A glob also covers what is under the folders that it matches. Entries of `forbid` that are prose match nothing. */
export function strayPaths({ paths, forbid = [] }: Task & Assignment, changed: readonly string[]): string[] {
  const matcher = (globs: readonly string[]): ((path: string) => boolean) => {
    const bare = globs.map((glob) => glob.replace(/^\.\/|\/+$/g, "").replace(/^\.?$/, "**"));
    const matches = picomatch(
      bare.flatMap((glob) => [glob, `${glob}/**`]),
      { dot: true, nonegate: true },
    );
    return (path) => matches(path);
  };
  const allowed = paths?.length ? matcher(paths) : () => true;
  const forbidden = matcher(forbid.filter((entry) => /^\S{1,1000}$/.test(entry)));
  return changed.filter((path) => !(allowed(path) || isLockfile(path)) || forbidden(path));
}
