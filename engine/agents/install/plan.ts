import { mkdirSync, readFileSync, rmdirSync, rmSync } from "node:fs";
import { dirname, join, relative, resolve } from "node:path";
import { sha256 } from "../../digest.ts";
import { cannotAnswer } from "../../failure.ts";
import { listNames, unlessMissing } from "../../system/files/read.ts";
import { bestEffort, removeFile, replaceFile } from "../../system/files/write.ts";
import { isInside } from "../../system/git/locate.ts";
import { BYTECODE } from "../../system/package.ts";
import type { Setting } from "./entry.ts";
import { excluding } from "./exclude.ts";
import { engineFolder, programOf } from "./place.ts";
import { filesMade, RECEIPT, type Receipt } from "./receipt.ts";
import { type FileMerge, mergeSettings } from "./settings.ts";
import type { Files } from "./skill-files.ts";
import { writeUserFile } from "./user-file.ts";

/** The wanted state of one copy of the skill. Installing, refreshing and uninstalling differ only in this. */
export interface InstallGoal extends Pick<Receipt, "source" | "mirror" | "user" | "hosts"> {
  skill: string;
  /** The project or home folder. Nothing above it is tidied away, and a project's receipt names nothing outside it. */
  root: string;
  files: Files;
  entries: Setting[];
  /** Folders that a host accepts in its settings only if they exist. */
  folders: string[];
  /** Installed files that are neither updated nor removed. */
  leaves?(path: string): boolean;
}

export interface InstallChange {
  path: string;
  /** `keep`: the user edited it, so it stays. `skip`: the user already had a setting there, so none was added. */
  action: "add" | "update" | "remove" | "keep" | "skip";
  /** The setting, where only one is meant. */
  key?: string;
  /** What would have been put there. */
  value?: unknown;
}

interface InstallPlan {
  changes: InstallChange[];
  apply(): void;
}

interface Write {
  path: string;
  action: InstallChange["action"];
  content?: string | Uint8Array;
}

function planFiles({ skill, files, leaves }: InstallGoal, written: Receipt["files"]) {
  const hashes: Receipt["files"] = {};
  const writes: Write[] = [];
  for (const path of new Set([...files.keys(), ...Object.keys(written).map((name) => resolve(skill, name))])) {
    const name = relative(skill, path);
    const content = files.get(path);
    const [held, wanted] = [unlessMissing(() => readFileSync(path)), content].map((each) =>
      each === undefined ? undefined : sha256(each),
    );
    const isLeft = leaves?.(path) ?? false;
    const isEdited = held !== undefined && held !== wanted && held !== written[name];
    const hash = isLeft || (isEdited && wanted) ? written[name] : wanted;
    if (hash) hashes[name] = hash;
    if (isLeft || held === wanted) continue;
    writes.push({ path, content, action: isEdited ? "keep" : actionFor(held, wanted) });
  }
  return { hashes, writes };
}

function entriesLeft({ path, kept, skipped }: FileMerge): InstallChange[] {
  return [...kept, ...skipped].map((entry) => ({
    path,
    action: kept.includes(entry) ? "keep" : "skip",
    key: entry.keys.join("."),
    value: entry.value,
  }));
}

function actionFor(before: string | undefined, after: string | undefined): InstallChange["action"] {
  return before === undefined ? "add" : after === undefined ? "remove" : "update";
}

/** A project's receipt may have come with a clone, so it is not trusted to name files elsewhere. */
function requireInsideRoot({ skill, root, user }: InstallGoal, { files, entries }: Receipt): void {
  const names = [...Object.keys(files), ...entries.map(({ file }) => file)];
  const stray = names.find((name) => !user && !isInside(root, resolve(skill, name)));
  if (stray === undefined) return;
  const message = `${join(skill, RECEIPT)} names ${stray}, which is outside ${root}.`;
  throw cannotAnswer("bad-receipt", message, `Delete ${skill}, then install again.`);
}

function removeWithFolders(path: string, root: string): void {
  removeFile(path);
  bestEffort(() => {
    for (let at = dirname(path); at !== root && isInside(root, at) && listNames(at).length === 0; at = dirname(at)) {
      rmdirSync(at);
    }
  });
}

/** Reads and parses everything first, so that a bad settings file stops it before anything is written. */
export function planFor(goal: InstallGoal, earlier: Receipt | undefined): InstallPlan {
  const { skill, root, source, mirror, user, hosts } = goal;
  if (earlier) requireInsideRoot(goal, earlier);
  const { hashes, writes } = planFiles(goal, earlier?.files ?? {});
  const wanted = goal.entries.map((entry) => ({ ...entry, file: relative(skill, entry.file) }));
  const merges = mergeSettings(skill, earlier?.entries ?? [], wanted);
  const edits = merges
    .filter(({ before, after }) => before !== after)
    .map(({ path, before, after }): Write => ({ path, action: actionFor(before, after), content: after }));
  const placed = merges.flatMap((merge) => merge.placed);
  const exclude = user ? undefined : excluding(root, skill, [...goal.files.keys(), ...filesMade(skill, placed)]);
  if (exclude) edits.push({ ...exclude, action: "update" });

  const receipt = join(skill, RECEIPT);
  const record = (files: Receipt["files"], entries: Receipt["entries"]): void =>
    replaceFile(receipt, `${JSON.stringify({ source, mirror, user, hosts, files, entries }, null, 2)}\n`);
  const perform = ({ path, action, content }: Write): void => {
    if (action === "keep") return;
    if (content === undefined) removeWithFolders(path, root);
    else writeUserFile(path, content, path === programOf(skill) ? 0o777 : undefined);
  };
  return {
    changes: [...[...writes, ...edits].map(({ path, action }) => ({ path, action })), ...merges.flatMap(entriesLeft)],
    apply() {
      // Record the entries first: after a crash a file can be recognised by its hash, but an entry only by the receipt.
      if (edits.length > 0) record(earlier?.files ?? {}, [...new Set([...(earlier?.entries ?? []), ...placed])]);
      for (const folder of goal.folders) mkdirSync(folder, { recursive: true });
      // The copy has saved bytecode beside its bundle, and no receipt lists that.
      const dist = join(engineFolder(skill), "dist");
      if (writes.some(({ path, action }) => action === "remove" && isInside(dist, path)))
        rmSync(join(dist, BYTECODE), { recursive: true, force: true });
      for (const write of [...writes, ...edits]) perform(write);
      if (Object.keys(hashes).length > 0) record(hashes, placed);
      else removeWithFolders(receipt, root);
    },
  };
}
