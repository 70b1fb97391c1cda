import { posix } from "node:path";
import { cannotAnswer, errorMessage } from "../../../failure.ts";
import { readYaml } from "../../../system/files/yaml.ts";
import { oneLine } from "../../../text.ts";
import { fieldsOf, oncePerPlace, type Place, textsIn, upFrom } from "./ecosystem.ts";

export const packageAt = oncePerPlace(({ read, has, folder }): Record<string, unknown> => {
  try {
    return has("package.json") ? fieldsOf(JSON.parse(read("package.json"))) : {};
  } catch (error) {
    const message = `${posix.join(folder, "package.json")} is not valid JSON: ${oneLine(errorMessage(error), 200)}`;
    throw cannotAnswer("bad-manifest", message, "Correct it, then run this again.");
  }
});

/** Leaves out npm's placeholder for a test, and Husky's install step, which writes the repository's config. */
export function scriptsAt(place: Place): Map<string, string> {
  const all = Object.entries(fieldsOf(packageAt(place).scripts));
  const isReal = (entry: [string, unknown]): entry is [string, string] =>
    typeof entry[1] === "string" && /\S/.test(entry[1]) && !/no test specified|^husky\b/.test(entry[1]);
  return new Map(all.filter(isReal));
}

export const membersOf = oncePerPlace((top): Place[] => {
  const declared = top.has("pnpm-workspace.yaml")
    ? readYaml(top.read("pnpm-workspace.yaml")).value
    : packageAt(top).workspaces;
  const folders = textsIn(Array.isArray(declared) ? declared : fieldsOf(declared).packages).filter(Boolean);
  const globs = folders.map((folder) => `${folder}/package.json`);
  return globs.length === 0 ? [] : top.find(globs).map((path) => top.at(posix.dirname(path)));
});

/** Where a package is installed from: the workspace that lists it, or else its own folder. */
export function workspaceOf(place: Place): Place {
  const above = upFrom(place).slice(1);
  return above.find((top) => membersOf(top).includes(place)) ?? place;
}

/** The members that a package loads, each after those that it loads itself. */
export function membersNeededBy(place: Place, members: readonly Place[]): Place[] {
  const byName = new Map(members.map((member) => [packageAt(member).name, member]));
  const seen = new Set([place.folder]);
  const visit = (from: Place): Place[] => {
    const { dependencies, devDependencies, peerDependencies } = packageAt(from);
    return Object.keys({
      ...fieldsOf(dependencies),
      ...fieldsOf(devDependencies),
      ...fieldsOf(peerDependencies),
    }).flatMap((name) => {
      const member = byName.get(name);
      return member && seen.size < seen.add(member.folder).size ? [...visit(member), member] : [];
    });
  };
  return visit(place);
}
