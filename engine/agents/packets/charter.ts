import picomatch from "picomatch";
import { readText } from "../../system/files/read.ts";
import { packageFile } from "../../system/package.ts";
import { isStaffed, managerOf } from "../../team/roster/names.ts";
import { ROLE_NAMES, roleOf } from "../../team/roster/roles.ts";
import type { Roster } from "../../team/roster/state.ts";
import { constitution } from "../install/agents-md.ts";

/** The team's rules, less what a packet has already done for its reader. */
export function laneRules(): string {
  return constitution().replace(/ Begin with `teamwork load[^.]*\./, "");
}

/** Each sentence of a hand-off names one colleague, so one about a role that nobody holds can go whole. */
function withoutVacancies(charter: string, roster: Roster): string {
  const vacant = ROLE_NAMES.filter((role) => !isStaffed(roster, role)).map((role) => role.replace("-", "\\s"));
  const named = new RegExp(`\\b(${vacant.join("|")})s?\\b`, "i");
  const isMoot = (sentence: string): boolean => vacant.length > 0 && named.test(sentence.replace(/`[^`]*`/g, ""));
  return charter.replace(/^## Hand-offs\n\n(.+\n)+\n/m, (section) => {
    const [heading, body = ""] = section.split("\n\n");
    const kept = body.split(/(?<=\.)\s+(?=[A-Z])/).filter((sentence) => !isMoot(sentence));
    return kept.length === 0 ? "" : `${heading}\n\n${kept.join(" ")}\n\n`;
  });
}

/** A role's charter as it holds on this team, and for a task that may change only `paths`. */
export function charterOf(roster: Roster, instance: string, paths: readonly string[] = []): string {
  const manager = managerOf(roster, instance);
  let text = withoutVacancies((readText(packageFile("roles", `${roleOf(instance)}.md`)) ?? "").trim(), roster);
  if (manager !== "user") text = text.replace(/^Reports to: [\w-]+\./m, `Reports to: ${manager}.`);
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
