import { existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import glob from "fast-glob";
import { onTestFinished } from "vitest";
import { team } from "../../support/project.ts";

/** It names its checkout in a script and in a link, as real installers do. */
export const INSTALL =
  'mkdir -p node_modules && cp yarn.lock node_modules && printf \'#!/bin/sh\\necho "%s"\\n\' "$PWD" > node_modules/where && chmod 555 node_modules/where && ln -sfn "$PWD/yarn.lock" node_modules/link';

/** Enough packages for copies to be made ahead. */
export const LARGE_INSTALL = `${INSTALL} && cd node_modules && seq 1000 | xargs touch`;

export const FILES = { "yarn.lock": "1\n", ".gitignore": "node_modules\nout\n*.log\n", "src/a.txt": "a\n" };

export async function installing(Worktree = {}, options = {}) {
  const project = await team({ files: FILES, ...options });
  project.configure({ Worktree: { Setup: INSTALL, ...Worktree } });
  return project;
}

/** Adds enough tracked files for worktrees to be made ahead. */
export function enlarge(project) {
  for (let at = 0; at < 1000; at++) project.write(`many/${at}.txt`, "");
  project.git("add", "many");
  project.git("commit", "-qm", "Grow");
  onTestFinished(() => (existsSync(join(project.root, ".pi")) ? project.run("clean") : undefined));
  return project;
}

/** The set-up steps that ran for a task's own worktree, or for any checkout of it. */
export function stepsFor(project, { id }) {
  return project
    .events("run.recorded")
    .flatMap(({ purpose, task, command }) => (purpose === "setup" && task === id ? command : []));
}

export function checkoutsFolder(project) {
  const state = join(project.home, ".local/state/Teamwork");
  return join(state, readdirSync(state).find((name) => !["Removed", "Projects"].includes(name)) ?? "");
}

export function within(project, pattern) {
  return glob.sync(pattern, { cwd: checkoutsFolder(project), onlyFiles: false, absolute: true });
}

/** How many worktrees and copies are ready, and how much else is on its way in or out. */
export function stock(project) {
  return {
    worktrees: glob.sync(".git/worktrees/*/TeamworkSpare", { cwd: project.root }).length,
    copies: within(project, "Spares/Copy*").length,
    passing: within(project, ["Spares/{Draft*,*.lock}", "Trash/*"]).length,
  };
}
