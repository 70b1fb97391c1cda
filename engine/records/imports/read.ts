import { realpathSync, statSync } from "node:fs";
import { basename, dirname, join, relative, resolve } from "node:path";
import { cannotAnswer } from "../../failure.ts";
import type { Session } from "../../project/session.ts";
import { hideHome } from "../../system/files/home.ts";
import { unlessMissing } from "../../system/files/read.ts";
import { isInside } from "../../system/git/locate.ts";
import type { ParsedBacklog } from "../../team/imports/item.ts";
import type { BacklogFormat } from "../../team/imports/state.ts";
import { shownWord } from "../../text.ts";
import { Intake } from "./intake.ts";
import { textOf } from "./values.ts";

interface BacklogLocation {
  format: BacklogFormat;
  path: string;
  /** For a Backlog.md folder that is not directly in its project. */
  root?: string;
}

const USUAL_FILES = [
  [".beads/issues.jsonl", "issues.jsonl", ".beads/beads.jsonl", "beads.jsonl"],
  [".taskmaster/tasks/tasks.json", "tasks/tasks.json", "tasks.json"],
];

const WHAT_TO_NAME = "Name a beads issues.jsonl, a Backlog.md folder, a Task Master tasks.json, or their project.";

const statOf = (path: string) => unlessMissing(() => statSync(path));

function fileAt(path: string): BacklogLocation {
  return { format: /\.(jsonl|ndjson)$/i.test(path) ? "beads" : "task-master", path };
}

function holdsTasks(folder: string): boolean {
  return ["tasks", "completed", "archive/tasks"].some((name) => statOf(join(folder, name))?.isDirectory());
}

async function backlogsIn(folder: string): Promise<BacklogLocation[]> {
  const files = USUAL_FILES.flatMap(
    (names) => names.map((name) => join(folder, name)).find((path) => statOf(path)?.isFile()) ?? [],
  ).map(fileAt);
  const config = join(folder, "backlog.config.yml");
  const chosen = statOf(config) && textOf((await import("./backlog-md.ts")).configIn(config)?.backlog_directory);
  const inside = [chosen || "backlog", "backlog", ".backlog"].map((name) => join(folder, name)).find(holdsTasks);
  if (inside) return [...files, { format: "backlog-md", path: inside, root: folder }];
  if (files.length > 0) return files;
  const own = basename(folder) === "tasks" && !holdsTasks(folder) ? dirname(folder) : folder;
  return holdsTasks(own) ? [{ format: "backlog-md", path: own }] : [];
}

async function locate(cwd: string, typed: string): Promise<BacklogLocation> {
  const path = resolve(cwd, typed);
  const stat = statOf(path);
  if (!stat) throw cannotAnswer("unreadable-file", `There is nothing at ${path}.`, WHAT_TO_NAME);
  if (stat.isFile() && !/\.(ya?ml|md)$/i.test(path)) return fileAt(path);
  const isConfig = stat.isFile() && basename(path).endsWith("config.yml");
  const found = stat.isDirectory() || isConfig ? await backlogsIn(isConfig ? dirname(path) : path) : [];
  if (!found[0]) throw cannotAnswer("not-a-backlog", `${path} is not a backlog, and holds none.`, WHAT_TO_NAME);
  if (found.length === 1) return found[0];
  const commands = found.map((each) => `\`teamwork import ${shownWord(relative(cwd, each.path))}\``);
  throw cannotAnswer("several-backlogs", `${path} holds ${found.length} backlogs.`, `Run ${commands.join(" or ")}.`);
}

/** Detects the format of the backlog at a path, and reads it. */
export async function readBacklog(session: Session, typed: string): Promise<ParsedBacklog> {
  const { format, path, root } = await locate(session.caller.cwd, typed);
  // A backlog in the project is the same one from every worktree, and after the project is moved.
  const real = realpathSync(path);
  const { project } = session.team;
  const base = [project.checkout, project.root].find((folder) => isInside(folder, real));
  const intake = new Intake(format, base ? relative(base, real) : hideHome(real), (line) => session.progress(line));
  if (format === "beads") (await import("./beads.ts")).readBeads(path, intake);
  else if (format === "task-master") (await import("./task-master.ts")).readTaskMaster(path, intake);
  else (await import("./backlog-md.ts")).readBacklogMd(path, intake, root);
  return intake.reading;
}
