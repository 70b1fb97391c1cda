import { existsSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import glob from "fast-glob";
import { Failure } from "../../failure.ts";
import { LIMITS } from "../../limits.ts";
import { readInput } from "../../system/files/read.ts";
import type { ItemStatus } from "../../team/imports/state.ts";
import { PRIORITIES, type Priority } from "../../team/tasks/task.ts";
import { fieldsIn, splitFrontMatter } from "./front-matter.ts";
import type { Intake } from "./intake.ts";
import { splitTaskText } from "./task-text.ts";
import { type Fields, namesOf, priorityOf, standingOf, textOf } from "./values.ts";

/** Where an id is repeated, a dependency means the first in this order. */
const FOLDERS = ["tasks", "completed", "archive", "drafts"];

const FILE_NAME = /^([a-z][\w-]*?-\d+(?:\.\d+)*)(?:\s*-\s*(.*))?\.md$/is;

interface BacklogConfig {
  prefix?: string;
  /** The board's last column, which is where finished work goes. */
  lastStatus?: string;
  /** Highest first. */
  priorities: string[];
}

export function configIn(file: string): Fields | undefined {
  return existsSync(file) ? fieldsIn(readInput(file, LIMITS.yaml).replace(/\r\n?/g, "\n"), file).fields : undefined;
}

function readConfig(folder: string, root: string): BacklogConfig {
  const fields = configIn(join(folder, "config.yml")) ?? configIn(join(root, "backlog.config.yml")) ?? {};
  const lowered = (value: unknown): string[] => namesOf(value).map((name) => name.toLowerCase());
  const statuses = lowered(fields.statuses);
  return {
    prefix: lowered(fields.task_prefix)[0],
    lastStatus: statuses.length > 1 ? statuses.at(-1) : undefined,
    priorities: lowered(fields.priorities),
  };
}

/** `BACK-7.01`, `task-7.1` and `7.1` are one task: ids are padded and prefixes changed without rewriting mentions. */
function keyOf(id: string, { prefix }: BacklogConfig): string {
  const [, written, number] = /^(?:(.+)-)?(\d+(?:\.\d+)*)$/.exec(id.toLowerCase()) ?? [];
  if (number === undefined) return id.toLowerCase();
  const isTask = written === undefined || written === "task" || written === prefix;
  return (isTask ? "" : `${written}-`) + number.replace(/\b0+(?=\d)/g, "");
}

function standingIn(path: string, status: string, { lastStatus }: BacklogConfig): ItemStatus | undefined {
  const standing = standingOf(status) ?? (status.toLowerCase() === lastStatus ? "done" : undefined);
  if (path.startsWith("tasks/") || standing === "done" || standing === "dropped") return standing;
  return path.startsWith("completed/") ? "done" : "dropped";
}

function priorityIn(label: string, { priorities }: BacklogConfig): Priority | undefined {
  const at = priorities.indexOf(label.toLowerCase());
  return priorityOf(label) ?? PRIORITIES[Math.floor((at * PRIORITIES.length) / priorities.length)];
}

function readTask(folder: string, path: string, config: BacklogConfig, intake: Intake): undefined {
  const { fields, content, fault } = splitFrontMatter(readInput(`${folder}/${path}`, LIMITS.taskFile), "it");
  const [, namedId = "", namedTitle = ""] = FILE_NAME.exec(basename(path)) ?? [];
  const source = textOf(fields.id) || namedId;
  if (source === "") return intake.skip(path, "neither its front matter nor its name gives a task id");
  if (fault) intake.warn(source, `${fault}, so it is read as well as it can be`);
  const { text, accept, heading } = splitTaskText(content);
  const [status, priority, type] = [textOf(fields.status), textOf(fields.priority), textOf(fields.type)];
  config.prefix ??= /^(.+)-\d/.exec(source.toLowerCase())?.[1];
  const standing = standingIn(path, status, config);
  intake.take({
    key: keyOf(source, config),
    source,
    where: path,
    title: textOf(fields.title) || heading || namedTitle.replaceAll("-", " ").trim(),
    parts: [textOf(fields.description), text],
    facts: {
      Type: type,
      Labels: namesOf(fields.labels).join(", "),
      Milestone: textOf(fields.milestone),
      Parent: textOf(fields.parent_task_id),
      References: [fields.references, fields.documentation].flatMap(namesOf).join(", "),
    },
    accept,
    deps: namesOf(fields.dependencies).map((dep) => keyOf(dep, config)),
    bug: type.toLowerCase() === "bug" || undefined,
    status: standing === standingOf(status) || path.startsWith("tasks/") ? status : path.replace(/\/.*/s, ""),
    priority,
    meaning: { standing, priority: priorityIn(priority, config) },
  });
}

/** `root` is the project that the backlog belongs to, which may hold its configuration. */
export function readBacklogMd(folder: string, intake: Intake, root = dirname(folder)): void {
  const config = readConfig(folder, root);
  const order = new Intl.Collator("en", { numeric: true }).compare;
  const options = { cwd: folder, objectMode: true, onlyFiles: false, followSymbolicLinks: false } as const;
  const entries = FOLDERS.flatMap((name) =>
    glob.sync(`${name}/**/*.{md,MD}`, options).sort((a, b) => order(a.path, b.path)),
  );
  intake.each(entries, ({ path, dirent }) => {
    if (dirent.isDirectory()) return;
    // A link could bring any file of this machine into the ledger.
    if (!dirent.isFile()) return intake.skip(path, "it is a link, not a file");
    if (/^(archive\/)?drafts\//.test(path)) return intake.skip(path, "a draft is not a task yet");
    if (/^archive\/(milestones|docs|decisions)\//.test(path)) return intake.skip(path, "it is not a task");
    try {
      readTask(folder, path, config, intake);
    } catch (error) {
      if (!(error instanceof Failure)) throw error;
      intake.skip(path, error.message.replace(`${folder}/${path}`, "it"));
    }
  });
}
