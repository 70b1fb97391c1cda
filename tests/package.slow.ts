import { execFile } from "node:child_process";
import { cpSync, rmSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { expect, test } from "vitest";
import { Project, REPOSITORY } from "./support/project.ts";

/** npm keeps the machine's own settings, which say how it reaches its registry. */
const npm = (cwd, ...args) => {
  const env = Object.fromEntries(
    Object.entries(process.env).filter(([name]) => !/^npm_(package|lifecycle|config_local)/.test(name)),
  );
  return promisify(execFile)("npm", [...args, "--prefer-offline", "--no-audit", "--no-fund"], { cwd, env });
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

async function expectDemoFrom(spec) {
  const user = new Project("elsewhere");
  user.write("package.json", "{}");
  await npm(user.root, "install", spec);
  const { stdout } = await promisify(execFile)(join(user.root, "node_modules/.bin/teamwork"), ["demo"], {
    cwd: user.root,
    env: user.env,
  });
  expect(stdout).toMatch(/^STOP after/m);
  const main = join(user.root, "node_modules/teamwork/dist/main.cjs");
  const fits = `import { readFileSync } from "node:fs";
    import { compileChunk } from ${JSON.stringify(join(REPOSITORY, "engine/frontends/cli/chunk.ts"))};
    console.log(compileChunk(process.argv[1], readFileSync(process.argv[1] + ".v8")).cachedDataRejected);`;
  const args = ["--import", "tsx", "--input-type=module", "-e", fits, main];
  expect((await promisify(execFile)(process.execPath, args, { cwd: REPOSITORY, env: user.env })).stdout).toBe(
    "false\n",
  );
}

test("installed from npm pack, it runs the demo, with bytecode for this Node", { timeout: 240_000 }, async () => {
  const source = sourceCopy();
  symlinkSync(join(REPOSITORY, "node_modules"), join(source.root, "node_modules"));
  await npm(source.root, "run", "build");
  // As another version of Node would find it.
  source.write("dist/main.cjs.v8", "foreign");
  const manifest = JSON.parse(source.read("package.json"));
  source.write("package.json", JSON.stringify({ ...manifest, scripts: { ...manifest.scripts, prepare: undefined } }));
  await npm(source.root, "pack");
  rmSync(join(source.root, "node_modules"));
  await expectDemoFrom(join(source.root, `teamwork-${manifest.version}.tgz`));
});

test("installed from a git URL, it runs the demo", { timeout: 240_000 }, async () => {
  await expectDemoFrom(`git+file://${sourceCopy().root}`);
});
