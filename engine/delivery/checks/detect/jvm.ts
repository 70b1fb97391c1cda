import { type Ecosystem, type Place, pathTo, upFrom } from "./ecosystem.ts";
import { commandOf } from "./shell.ts";

/** The project's wrapper, which fixes the tool's version, or else the tool. */
function starter(place: Place, tool: "mvn" | "gradle"): string[] {
  const holder = upFrom(place).find(({ has }) => has(`${tool}w`));
  if (!holder) return [tool];
  const path = pathTo(place, holder, `${tool}w`).replace(/^(?!\.)/, "./");
  // One that was committed from Windows is not executable.
  return holder.isExecutable?.(`${tool}w`) ? [path] : ["bash", path];
}

const argumentsIn = (words: readonly string[]): string[] =>
  words.slice(words.findIndex((word) => /(^|\/)(mvn|gradle)w?$/.test(word)) + 1);

export function maven(place: Place): Ecosystem | undefined {
  if (!place.has("pom.xml")) return undefined;
  let top = place;
  for (const above of upFrom(place).slice(1)) {
    const modules = [...above.read("pom.xml").matchAll(/<module>\s*(.*?)\s*<\/module>/g)];
    if (modules.some(([, path = ""]) => above.at(path).folder === top.folder)) top = above;
  }
  // A module is built from the top, together with the modules that it depends on.
  const only = top === place ? [] : ["-pl", pathTo(top, place), "-am"];
  return {
    offers: [{ command: commandOf([...starter(top, "mvn"), "-B", ...only, "verify"]), folder: top.folder }],
    adapt(words) {
      const args = argumentsIn(words);
      if (args.some((word) => /^(-D(skipTests|maven\.test\.skip)(=true)?|-q|--quiet)$/.test(word))) return undefined;
      return [...starter(place, "mvn"), ...args];
    },
  };
}

const GRADLE_SETTINGS = ["settings.gradle", "settings.gradle.kts"];

export function gradle(place: Place): Ecosystem | undefined {
  if (![...GRADLE_SETTINGS, "build.gradle", "build.gradle.kts"].some(place.has)) return undefined;
  // A daemon would outlive the gate, and serve the next checkout from this one's sandbox.
  const start = [...starter(place, "gradle"), "--no-daemon"];
  return {
    offers: place.has("pom.xml") ? [] : [commandOf([...start, "build"])],
    adapt: (words) => [...start, ...argumentsIn(words).filter((word) => !/^--(no-)?daemon$/.test(word))],
  };
}
