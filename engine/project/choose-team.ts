import { existsSync } from "node:fs";
import { basename, join, resolve } from "node:path";
import { cannotAnswer } from "../failure.ts";
import { listNames, sizeOf } from "../system/files/read.ts";
import type { Project } from "../system/git/locate.ts";
import { oneLine, pascalCase } from "../text.ts";
import { copiesFolder, teamsFolder } from "./paths.ts";
import type { Caller } from "./session.ts";

/** Teams that have a ledger, whose tree was deleted and left the copy in git's directory, or that were joined. */
export function teamNames(project: Project): string[] {
  const names = [teamsFolder(project), copiesFolder(project)].flatMap((folder) =>
    listNames(folder).filter((name) =>
      ["Ledger.jsonl", "Store.json"].some((file) => sizeOf(join(folder, name, file)) > 0),
    ),
  );
  return [...new Set(names)];
}

export function teamNamedBy({ team, env }: Pick<Caller, "team" | "env">): string | undefined {
  return team ?? (env.TEAMWORK_TEAM || undefined);
}

/** The name of the team that is meant, whether or not it exists yet. */
export function teamNameFor(root: string, given: string | undefined, existing: readonly string[]): string {
  if (given !== undefined && !/^[\p{L}\p{N}][\p{L}\p{N}\p{M} _-]{0,63}$/u.test(given)) {
    const hint = "Use up to 64 letters, digits, spaces and hyphens.";
    throw cannotAnswer("bad-team-name", `"${oneLine(given, 80)}" cannot be a team's name.`, hint);
  }
  if (given === undefined && existing.length === 1) return existing[0] as string;
  const wanted = pascalCase(given ?? basename(root)) || "Team";
  const match = existing.find((name) => name.toLowerCase() === wanted.toLowerCase());
  if (match !== undefined || given !== undefined) return match ?? wanted;
  if (existing.length === 0) return wanted;
  throw cannotAnswer(
    "ambiguous-team",
    `This project has several teams: ${existing.join(", ")}.`,
    "Name one with --team or TEAMWORK_TEAM.",
  );
}

export function chooseTeam(project: Project, given: string | undefined, toStart = "init"): string {
  const existing = teamNames(project);
  const name = teamNameFor(project.root, given, existing);
  if (existing.includes(name)) return name;
  if (existing.length === 0) {
    // Nothing in a clone says whether its project has a team elsewhere.
    const mayJoin = toStart === "init" && existsSync(join(project.gitDir, "refs", "remotes"));
    const joining = mayJoin ? " If its team is in a database, run `teamwork join <address>` instead." : "";
    throw cannotAnswer("no-team", `There is no team in ${project.root}.`, `Run \`teamwork ${toStart}\`.${joining}`);
  }
  const hint = `Its teams are ${existing.join(", ")}. To add one, run \`teamwork init --team ${name}\`.`;
  throw cannotAnswer("no-team", `This project has no team named ${name}.`, hint);
}

/** The folder that a caller acts in. */
export function folderOf({ cwd, project = "." }: { cwd: string; project?: string }): string {
  return resolve(cwd, project);
}
