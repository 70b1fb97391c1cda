import { posix } from "node:path";
import { programIn } from "../../../team/gates/tools.ts";
import type { Ecosystem, Place } from "./ecosystem.ts";
import { commandOf } from "./shell.ts";

/** gofmt lists the files that it would change, and passes all the same. */
export const GOFMT = 'files=$(gofmt -l .) && echo "$files" && test -z "$files"';

/** Go looks past a worktree's .git file for a repository to stamp the build with, and fails on what it finds above. */
const UNSTAMPED = "-buildvcs=false";

/** `./...` stops at the edge of a module, so a workspace's are named one by one. */
function packagesIn(work: string): string[] {
  const uses = [...work.replace(/\/\/.*/g, "").matchAll(/^\s*use\s*(?:\(([^)]*)\)|(.+))/gm)];
  const folders = uses.flatMap(([, block, one]) => (block ?? one)?.match(/"[^"]+"|\S+/g) ?? []);
  const inside = folders
    .map((folder) => posix.normalize(folder.replaceAll('"', "")))
    .filter((folder) => !/^(\/|\.\.)/.test(folder));
  return inside.map((folder) => `./${posix.join(folder, "...")}`);
}

export function go({ has, read }: Place): Ecosystem | undefined {
  const modules = packagesIn(read("go.work"));
  if (modules.length === 0 && !has("go.mod")) return undefined;
  const packages = modules.length > 0 ? modules : ["./..."];
  return {
    offers: ["vet", `build ${UNSTAMPED}`, "test"].map((verb) => `go ${verb} ${commandOf(packages)}`),
    adapt(words) {
      const [program = "", verb] = programIn(words);
      if (
        /^go(fmt|fumpt|imports|testsum)$/.test(program) ||
        words.some((word) => /^(GOOS=|GOARCH=|-(bench|fuzz|run|o)\b)/.test(word))
      )
        return undefined;
      const whole = words.flatMap((word) => (word === "./..." ? packages : word));
      return verb === "build" && !words.includes(UNSTAMPED)
        ? whole.toSpliced(whole.indexOf("build") + 1, 0, UNSTAMPED)
        : whole;
    },
  };
}
