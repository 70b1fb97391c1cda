import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { detectToolchain } from "../../engine/project/detect.ts";
import { Project, repository } from "../support/project.ts";

const manifest = (fields) => JSON.stringify({ name: "shop", ...fields });

test("with no repository, only an empty .git above, init makes one and commits only its own files", async () => {
  const project = new Project();
  mkdirSync(join(project.folder, ".git"));
  project.write("app.js", "");
  project.write(".env", "A=1\n");
  expect((await project.ok("init")).notes.join()).toContain("not committed");
  expect([project.git("ls-files"), project.git("status", "--porcelain")]).toEqual([".gitignore", "?? app.js"]);

  const ignoring = new Project();
  ignoring.write(".gitignore", "mine\n");
  await ignoring.ok("init", "--base", "trunk");
  expect([ignoring.git("ls-tree", "trunk"), ignoring.read(".gitignore")]).toEqual(["", "mine\n"]);
});

test("with no git identity, init says so and invents none, and repo finishes the job", async () => {
  const project = new Project();
  const config = join(project.home, ".gitconfig");
  const identity = project.read(config);
  project.write(config, "");
  expect((await project.ok("init")).notes.join()).toContain("no identity");
  expect(project.git("rev-list", "--all")).toBe("");
  expect((await project.ok("init")).notes.join()).toMatch(/no identity.*no commit/);
  project.write(config, identity);
  expect((await project.ok("repo")).committed).toEqual([".gitignore"]);
});

test("in an existing repository init commits nothing, and repo only the team's files", async () => {
  const project = repository({ base: "trunk" });
  project.write("staged.txt", "");
  project.git("add", "staged.txt");
  expect((await project.ok("init")).base).toBe("trunk");
  expect([project.git("rev-list", "--count", "HEAD"), project.git("status", "--porcelain")]).toEqual([
    "1",
    "A  staged.txt",
  ]);
  expect((await project.ok("repo")).committed).toEqual([]);
  project.write("docs/Team/Plan.md", "# Plan\n");
  expect((await project.ok("repo")).committed).toEqual(["docs/Team/Plan.md"]);
  expect(project.git("status", "--porcelain")).toBe("A  staged.txt");
});

test("the base is the remote's default branch, unless --base picks another", async () => {
  const project = repository({ base: "develop" });
  project.git("update-ref", "refs/remotes/origin/develop", "HEAD");
  project.git("symbolic-ref", "refs/remotes/origin/HEAD", "refs/remotes/origin/develop");
  project.git("switch", "-qc", "feature");
  expect((await project.ok("init")).base).toBe("develop");
  await project.exits(2, "init", "--base", "nowhere");
  expect((await project.ok("init", "--base", "feature")).base).toBe("feature");
});

test("a lockfile that checkouts will not have is not relied on", async () => {
  const files = { "package.json": manifest({ dependencies: { a: "1" } }), ".gitignore": "package-lock.json\n" };
  const project = repository({ files });
  project.write("package-lock.json", "{}");
  expect((await project.ok("init")).setup).toMatch(/^npm install --no-package-lock/);
  project.write("yarn.lock", "");
  expect((await project.ok("init")).notes.join()).toContain("yarn.lock");
});

test.each([
  [
    { "package.json": manifest({ scripts: { test: "vitest", typecheck: "tsc", lint: 1 } }), "pnpm-lock.yaml": "" },
    ["pnpm run typecheck", "pnpm test"],
    /^pnpm install/,
  ],
  [{ "package.json": manifest({ scripts: { test: 'echo "Error: no test specified" && exit 1' } }) }, [], /^$/],
  [
    { "pyproject.toml": "[tool.ruff]\n[tool.pytest]", "uv.lock": "" },
    ["uv run --frozen ruff check .", "uv run --frozen pytest"],
    /^uv sync/,
  ],
  [{ "Cargo.toml": "" }, ["cargo build", "cargo test"], /^$/],
  [{ Makefile: "lint:\n\ttrue\ntest: lint\n" }, ["make lint", "make test"], /^$/],
])("gates and set-up come from %j", (files, commands, setup) => {
  const project = new Project();
  for (const [path, content] of Object.entries(files)) project.write(path, content);
  const toolchain = detectToolchain(project.root);
  expect(toolchain.gates.map(({ command }) => command)).toEqual(commands);
  expect(toolchain.setup).toMatch(setup);
});
