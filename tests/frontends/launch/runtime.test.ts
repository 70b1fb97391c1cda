import { spawnSync } from "node:child_process";
import { join } from "node:path";
import { expect, test } from "vitest";
import { objectionToRuntime } from "../../../engine/system/runtime.ts";
import manifest from "../../../package.json";
import { CLI, Project, REPOSITORY } from "../../support/project.ts";

const ON_WINDOWS = 'Object.defineProperty(process, "platform", { value: "win32" });';
const ON_OLD_NODE = 'Object.defineProperty(process.versions, "node", { value: "20.9.0" });';

test.each([
  ["unsupported-system", ON_WINDOWS, /Windows.*\n.*inside WSL/],
  ["too-old", ON_OLD_NODE, /Node 20\.9\.0 is too old.*20\.19.*\nInstall a newer Node/],
])("every entry refuses with %s, and a hook does so without a veto", async (code, script, said) => {
  const project = new Project();
  project.write("pose.cjs", script);
  project.env.NODE_OPTIONS = `--require ${join(project.root, "pose.cjs")}`;
  const stderr = expect.stringMatching(said);

  expect(await project.run("doctor")).toMatchObject({ exit: 2, stdout: "", stderr });
  expect((await project.exits(2, "task", "list")).error.code).toBe(code);
  expect(await project.run("hook", "--host", "claude")).toMatchObject({ exit: 1, stdout: "", stderr });
  const open = `import(process.argv[1]).then(({ openTeam }) => openTeam()).catch(({ code }) => console.log(code))`;
  const args = ["-e", open, join(REPOSITORY, "dist/index.js")];
  expect(spawnSync(process.execPath, args, { env: project.env, encoding: "utf8" }).stdout).toBe(`${code}\n`);
});

test("the versions that start are those that the package names", () => {
  const versions = ["18.20.8", "20.9.0", "20.18.3", "20.19.0", "20.20.2", "21.7.3", "22.0.0", "24.1.0", "100.0.0-pre"];
  const starting = versions.filter((version) => !objectionToRuntime("darwin", version));

  expect(manifest.engines.node).toBe("^20.19 || >=22");
  expect(starting).toEqual(["20.19.0", "20.20.2", "22.0.0", "24.1.0", "100.0.0-pre"]);
});

test("the build leaves a program that a link to the clone can start", () => {
  expect(spawnSync(CLI, ["--version"], { env: new Project().env, encoding: "utf8" }).stdout).toContain(
    manifest.version,
  );
});

test("installing the package runs no script", () => {
  expect(Object.keys(manifest.scripts).filter((name) => name.endsWith("install"))).toEqual([]);
});
