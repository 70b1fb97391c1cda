import { execFile } from "node:child_process";
import { cpSync, rmSync, symlinkSync } from "node:fs";
import { delimiter, dirname, join } from "node:path";
import { promisify } from "node:util";
import { expect, test } from "vitest";
import { savedBytecode } from "./support/package.ts";
import { Project, REPOSITORY, repository } from "./support/project.ts";

const run = promisify(execFile);

/** npm keeps the machine's own settings, which say how it reaches its registry. */
const npm = (cwd, ...args) => {
  const env = Object.fromEntries(
    Object.entries(process.env).filter(([name]) => !/^npm_(package|lifecycle|config_local)/.test(name)),
  );
  return run("npm", [...args, "--prefer-offline", "--no-audit", "--no-fund"], { cwd, env });
};

/** The working tree as a repository of its own, so that building it cannot disturb the other tests. */
function sourceCopy() {
  const source = new Project("source");
  const files = source
    .git("-c", "safe.directory=*", "ls-files", "--cached", "--others", "--exclude-standard", { cwd: REPOSITORY })
    .split("\n");
  const deleted = source.git("-c", "safe.directory=*", "ls-files", "--deleted", { cwd: REPOSITORY }).split("\n");
  for (const file of files.filter((each) => !deleted.includes(each)))
    cpSync(join(REPOSITORY, file), join(source.root, file));
  source.git("init", "-q");
  source.git("add", "-A");
  source.git("commit", "-qm", "source");
  return source;
}

/** Runs the installed program as a shell would, with this Node first on the PATH. */
async function teamwork(user, node, ...args) {
  const env = { ...user.env, PATH: [dirname(node), user.env.PATH].join(delimiter) };
  return (await run(join(user.root, "node_modules/.bin/teamwork"), args, { cwd: user.root, env })).stdout;
}

async function installed(spec) {
  const user = repository({ files: { "package.json": "{}" } });
  await npm(user.root, "install", "--allow-git=root", spec);
  expect(savedBytecode(user.folder)).toEqual({});
  return user;
}

test("one packed install serves each Node in turn, both ways, and runs the demo", { timeout: 240_000 }, async () => {
  expect(process.env.OTHER_NODES, "OTHER_NODES lists Node programs, oldest first, with colons between").toBeTruthy();
  const others = process.env.OTHER_NODES.split(delimiter);
  const source = sourceCopy();
  symlinkSync(join(REPOSITORY, "node_modules"), join(source.root, "node_modules"));
  const packed = (await npm(source.root, "pack", "--silent")).stdout.trim();
  rmSync(join(source.root, "node_modules"));
  const user = await installed(join(source.root, packed));
  await teamwork(user, process.execPath, "init");
  const nodes = [process.execPath, ...others];
  const useEach = async (order) => {
    for (const node of order) expect(await teamwork(user, node, "task", "list")).toMatch(/task/i);
  };

  await useEach(nodes);
  await useEach(nodes.toReversed());
  const saved = savedBytecode(user.folder);
  await useEach(nodes);

  expect(savedBytecode(user.folder)).toEqual(saved);
  expect(new Set(Object.keys(saved).map(dirname)).size).toBe(nodes.length);
  expect(await teamwork(user, others.at(-1), "demo")).toMatch(/^STOP after/m);
});

test("installed from a git URL, it runs the demo", { timeout: 240_000 }, async () => {
  const user = await installed(`git+file://${sourceCopy().root}`);

  expect(await teamwork(user, process.execPath, "demo")).toMatch(/^STOP after/m);
});
