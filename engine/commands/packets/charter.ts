import picomatch from "picomatch";
import { readText } from "../../files/read.ts";
import { constitution } from "../../install/agents-md.ts";
import { packageFile } from "../../project/package.ts";
import { isStaffed, managerOf } from "../../team/roster/names.ts";
import { ROLE_NAMES, roleOf } from "../../team/roster/roles.ts";
import type { Roster } from "../../team/roster/state.ts";

/** The team's rules, less what a packet has already done for its reader. */
export function laneRules(): string {
  return constitution().replace(/ Begin with `teamwork load[^\n]*\n[^\n]*/, "");
}

/** A role's charter as it holds on this team, and for a task that may change only `paths`. */
export function charterOf(roster: Roster, instance: string, paths: readonly string[] = []): string {
  const manager = managerOf(roster, instance);
  let text = (readText(packageFile("roles", `${roleOf(instance)}.md`)) ?? "").trim();
  if (manager !== "user") text = text.replace(/^Reports to: [\w-]+\./m, `Reports to: ${manager}.`);
  for (const role of ROLE_NAMES.filter((each) => !isStaffed(roster, each))) {
    const heir = instance === "ceo" ? "the first developer" : "the CEO";
    text = text.replace(
      new RegExp(`\\b([Tt])he\\s+${role.replace("-", "[ -]")}s?\\b(?!')`, "gi"),
      (_, first) => first + heir.slice(1),
    );
  }
  if (paths.length === 0) return text;
  const mayChange = picomatch(
    paths.flatMap((glob) => [glob, `${glob.replace(/\/+$/, "")}/**`]),
    { dot: true },
  );
  const isBeyond = (item: string): boolean =>
    (item.match(/docs\/Team\/\w+\.md/g) ?? []).some((path) => !mayChange(path));
  return text
    .replace(/^- .*(\n {2}.*)*\n/gm, (item) => (isBeyond(item) ? "" : item))
    .replace(/`docs\/Team\/\w+\.md`/g, (named) => (isBeyond(named) ? "your self-check note" : named));
}
