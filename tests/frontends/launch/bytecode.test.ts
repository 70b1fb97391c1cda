import { execFile } from "node:child_process";
import { chmodSync, chownSync, cpSync, existsSync, readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { promisify } from "node:util";
import { expect, test } from "vitest";
import { copyPackage, savedBytecode } from "../../support/package.ts";
import { Project } from "../../support/project.ts";

/** A fresh install. `help` expects the program to work, in silence. */
function installed() {
  const project = new Project();
  const dist = join(copyPackage(join(project.folder, "package")), "dist");
  const start = (args, env) =>
    promisify(execFile)(process.execPath, args, { cwd: project.root, env: { ...project.env, ...env } });
  const help = async (env, flags = []) =>
    expect(await start([...flags, join(dist, "teamwork.cjs"), "task", "--help"], env)).toEqual({
      stdout: expect.stringContaining("Add, claim"),
      stderr: "",
    });
  const preloading = (script) => {
    project.write(join(project.folder, "preload.cjs"), script);
    return ["--require", join(project.folder, "preload.cjs")];
  };
  const saved = () => savedBytecode(project.folder);
  const folders = () => [...new Set(Object.keys(saved()).map(dirname))];
  return { project, dist, start, help, preloading, saved, folders };
}

/** No permission stops root, but nobody saves bytecode in a folder that anyone may write. */
const forbid = (folder) => chmodSync(folder, 0o777);

test("the first uses save it, even at once, and later ones load it", async () => {
  const { dist, help, preloading, saved, folders } = installed();
  const flags = preloading("process.umask(0)");

  await Promise.all([1, 2, 3].map(() => help({}, flags)));
  const first = saved();
  await help();

  expect(saved()).toEqual(first);
  expect(folders().map(dirname)).toEqual([join(dist, "Bytecode")]);
  expect(Object.keys(first).filter((path) => !path.endsWith(".v8"))).toEqual([]);
  expect([...Object.keys(first), ...folders()].filter((path) => statSync(path).mode & 0o022)).toEqual([]);
});

test("another version, build, processor or set of flags never loads it, and old sets are cleared away", async () => {
  const { project, help, preloading, saved, folders } = installed();
  const posing = (key, value) => preloading(`Object.defineProperty(process, "${key}", { value: "${value}" })`);
  project.write("other-node", "");
  await help();
  const [own] = folders();

  await help({}, posing("version", "v20.19.0-other"));
  // What the other has saved is of no use here even in this Node's own folder.
  cpSync(
    folders().find((folder) => folder !== own),
    own,
    { recursive: true },
  );
  const foreign = savedBytecode(project.folder);
  await help();
  expect(saved()[join(own, "main.cjs.v8")]).not.toBe(foreign[join(own, "main.cjs.v8")]);

  await help({}, posing("arch", "other"));
  await help({}, posing("execPath", join(project.root, "other-node")));
  await help({ NODE_OPTIONS: "--max-old-space-size=500" });
  const all = saved();
  await help({ NODE_OPTIONS: "--max-old-space-size=500" });
  await help();
  expect(saved()).toEqual(all);
  expect(folders()).toHaveLength(5);

  for (const size of [600, 700]) await help({}, [`--max-old-space-size=${size}`]);
  expect(folders()).toHaveLength(6);
});

test("a damaged file is saved anew, however it is damaged", async () => {
  const { help, saved } = installed();
  await help();
  const DAMAGES = [
    () => Buffer.alloc(0),
    (bytes) => bytes.subarray(0, bytes.length >> 1),
    (bytes) => bytes.fill(0),
    (bytes) => bytes.fill(0, 64, bytes.length >> 2),
    (bytes) => bytes.fill(bytes[200] ^ 1, 200, 201),
    (bytes) => Buffer.concat([bytes, bytes]),
  ];
  const before = saved();
  const paths = Object.keys(before);
  expect(paths.length).toBeGreaterThanOrEqual(DAMAGES.length);
  for (const [at, path] of paths.entries()) writeFileSync(path, DAMAGES[at % DAMAGES.length](readFileSync(path)));

  await help();

  const after = saved();
  expect(paths.filter((path) => after[path] === before[path])).toEqual([]);
});

test("a change to the bundle shows, though its length is the same", async () => {
  const { dist, start, help } = installed();
  await help();
  for (const path of readdirSync(dist).flatMap((name) => (name.endsWith(".cjs") ? join(dist, name) : []))) {
    const source = readFileSync(path, "utf8");
    if (source.includes("Add, claim")) writeFileSync(path, source.replace("Add, claim", "Add, CLAIM"));
  }

  expect((await start([join(dist, "teamwork.cjs"), "task", "--help"])).stdout).toContain("Add, CLAIM");
});

test("an install that is not the user's own keeps it in their cache, and in a box in its home", async () => {
  const { project, dist, help, saved, folders } = installed();
  const XDG_CACHE_HOME = join(project.folder, "cache");
  forbid(dist);

  await help({ XDG_CACHE_HOME, TEAMWORK_SOCKET: "none" });
  const first = saved();
  await help({ XDG_CACHE_HOME: "relative" });
  expect(saved()).toEqual(first);
  expect(folders().map(dirname)).toEqual([join(project.home, ".cache/Teamwork/Bytecode")]);

  await help({ XDG_CACHE_HOME });
  expect(folders().map(dirname)).toContain(join(XDG_CACHE_HOME, "Teamwork/Bytecode"));
});

test("with nowhere to save it, the program runs without", async () => {
  const { project, dist, help, saved } = installed();
  project.write(join(dist, "Bytecode"), "in the way");
  forbid(project.home);
  const missing = join(project.folder, "missing");

  await Promise.all([project.home, missing, "/dev/null", undefined].map((HOME) => help({ HOME })));

  expect(saved()).toEqual({});
  expect(existsSync(missing)).toBe(false);
});

test.runIf(process.geteuid() === 0)("root neither writes nor reads it in another user's folders", async () => {
  const { project, dist, help, preloading, saved } = installed();
  forbid(dist);
  await help();
  const first = saved();
  chmodSync(dist, 0o755);
  for (const folder of [dist, join(project.home, ".cache")]) chownSync(folder, 12345, 12345);
  const flags = preloading(`const fs = require("fs"), { openSync } = fs;
    fs.openSync = (path, ...rest) => (path.includes(".cache") && console.error(path), openSync(path, ...rest));`);

  await help({}, flags);

  expect(saved()).toEqual(first);
});
