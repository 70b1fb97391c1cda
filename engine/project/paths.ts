import { join } from "node:path";
import type { LedgerPaths } from "../ledger/file-store.ts";
import type { Project } from "../system/git/locate.ts";
import { pascalCase } from "../text.ts";

/** Where one team keeps its things. */
export interface TeamPaths extends LedgerPaths {
  tree: string;
  settings: string;
  settingsCopy: string;
  /** There only in a clone whose team is on PostgreSQL. */
  attachment: string;
  /** In git's own folder, where `git clean` does not reach. */
  kept: string;
  runtime: string;
  logs: string;
  /** Says which record the Markdown views show. */
  viewsMemo: string;
  /** The supervisor's own folder, which no sandboxed lane can write. */
  supervisor: string;
  lock(name: string): string;
}

export const DOCS_FOLDER = "docs/Team";

/** What `ledger export` writes. Changing these does not make a proof stale. */
export const GENERATED_DOCS = [
  "Board.md",
  "Archive.md",
  "Decisions.md",
  "AuditManifest.md",
  "AuditManifest.json",
  "Ledger.jsonl",
].map((name) => `${DOCS_FOLDER}/${name}`);

export function teamsFolder(project: Project): string {
  return join(project.root, ".pi", "Teamwork", "Teams");
}

export function copiesFolder(project: Project): string {
  return join(project.gitDir, "Teamwork", "Teams");
}

export function teamPaths(project: Project, name: string): TeamPaths {
  const tree = join(teamsFolder(project), name);
  const copies = join(copiesFolder(project), name);
  const runtime = `${tree}/Runtime`;
  return {
    tree,
    kept: copies,
    runtime,
    supervisor: `${project.gitDir}/Teamwork/Supervisors/${name}`,
    logs: `${runtime}/Logs`,
    viewsMemo: `${runtime}/Views.json`,
    ledger: `${tree}/Ledger.jsonl`,
    ledgerCopy: `${copies}/Ledger.jsonl`,
    settings: `${tree}/Settings.json`,
    settingsCopy: `${copies}/Settings.json`,
    attachment: `${copies}/Store.json`,
    pending: `${tree}/Pending`,
    knownHead: `${tree}/Head`,
    setAside: `${tree}/SetAside`,
    ledgerStamp: `${runtime}/LedgerStamp`,
    lock: (lock) => `${runtime}/Locks/${lock}`,
  };
}

/** Both relative to the team tree. */
export function roleFolder(role: string): string {
  return `Roles/${pascalCase(role)}`;
}

export function agentFolder(instance: string): string {
  return `Agents/${pascalCase(instance)}`;
}
