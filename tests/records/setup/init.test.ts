import { mkdirSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { detectToolchain } from "../../../engine/delivery/checks/detect.ts";
import { Project, repository } from "../../support/project.ts";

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

test("init makes no repository of the home folder or one above it, and uses one that the user made", async () => {
  const project = new Project();
  for (const cwd of [project.home, project.folder]) {
    expect((await project.refused("init", { cwd })).code).toBe("not-a-project");
    expect(readdirSync(cwd).filter((name) => /^\.(git|gitignore|pi)$/.test(name))).toEqual([]);
  }
  project.git("init", "-q", { cwd: project.home });
  expect((await project.ok("init", { cwd: project.home })).created).toBe(true);
});

test("run again on a team with no gate, init points to the checks that the project has gained", async () => {
  const project = repository();
  await project.ok("init");
  project.commit({ "package.json": manifest({ scripts: { test: "node --test" } }) });
  expect((await project.run("init")).stdout).toContain("`teamwork doctor`");
  expect((await project.run("doctor")).stdout).toContain("teamwork gates add test --command 'npm test'");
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

test("the base is the branch that the user is on, unless --base picks another", async () => {
  const project = repository({ base: "develop" });
  project.git("update-ref", "refs/remotes/origin/develop", "HEAD");
  project.git("symbolic-ref", "refs/remotes/origin/HEAD", "refs/remotes/origin/develop");
  project.git("switch", "-qc", "feature");
  expect((await project.ok("init")).base).toBe("feature");
  await project.exits(2, "init", "--base", "nowhere");
  expect((await project.ok("init", "--base", "develop")).base).toBe("develop");
});

test("a lockfile that checkouts will not have is not relied on", async () => {
  const files = { "package.json": manifest({ dependencies: { a: "1" } }), ".gitignore": "package-lock.json\n" };
  const project = repository({ files });
  project.write("package-lock.json", "{}");
  expect((await project.ok("init")).setup).toMatch(/^npm install --no-package-lock/);
  project.write("yarn.lock", "");
  expect((await project.ok("init")).notes.join()).toContain("yarn.lock");
});

const TESTED = { "package.json": manifest({ scripts: { test: "vitest" } }) };
const MEMBERS = {
  "package.json": manifest({ workspaces: ["parts/*"] }),
  "parts/a/package.json": TESTED["package.json"],
};
const BERRY = "# Generated.\n\n__metadata:\n  version: 8\n";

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
  [{ "go.mod": "module shop\n" }, ["go vet ./...", "go build -buildvcs=false ./...", "go test ./..."], /^$/],
  [{ ...TESTED, "yarn.lock": "# yarn lockfile v1\n" }, ["yarn test"], /^yarn install --frozen-lockfile/],
  [{ ...TESTED, "yarn.lock": BERRY }, ["yarn test"], /^yarn install --immutable$/],
  [{ ...TESTED, "yarn.lock": "", ".yarnrc.yml": "" }, ["yarn test"], /^yarn install --immutable$/],
  [{ ...TESTED, "bun.lock": "" }, ["bun run test"], /^bun install --frozen-lockfile$/],
  [{ ...TESTED, "bun.lockb": "" }, ["bun run test"], /^bun install --frozen-lockfile$/],
  [{ ...MEMBERS, "yarn.lock": "" }, ["npm run test --workspaces --if-present"], /^yarn/],
  [{ ...MEMBERS, "yarn.lock": BERRY }, ["yarn workspaces foreach --all --topological run test"], /^yarn/],
  [{ ...MEMBERS, "bun.lock": "" }, ["bun run --filter '*' test"], /^bun/],
  [
    { ...MEMBERS, "package.json": "{}", "pnpm-lock.yaml": "", "pnpm-workspace.yaml": "packages:\n  - parts/*\n" },
    ["pnpm --recursive run test"],
    /^pnpm/,
  ],
  [{ "package.json": manifest({ workspaces: { packages: [1, null, ""] }, scripts: 5 }) }, [], /^npm install/],
  [
    { "pyproject.toml": "[tool.mypy]\n", "poetry.lock": "" },
    ["poetry run mypy ."],
    /IN_PROJECT=true .*poetry install$/,
  ],
  [{ "pyproject.toml": "[tool.poetry.dependencies]\npytest = '*'\n" }, ["poetry run pytest"], /poetry install$/],
  [{ ...TESTED, "go.mod": "" }, ["go vet ./...", "go build -buildvcs=false ./...", "npm test", "go test ./..."], /^$/],
  [{ "Cargo.toml": "" }, ["cargo build --workspace", "cargo test --workspace"], /^$/],
  [{ Makefile: "lint:\n\ttrue\ntest: lint\n" }, ["make lint", "make test"], /^$/],
])("gates and set-up come from %j", (files, commands, setup) => {
  const project = new Project();
  for (const [path, content] of Object.entries(files)) project.write(path, content);
  const toolchain = detectToolchain(project.root);
  expect(toolchain.gates.map(({ command }) => command)).toEqual(commands);
  expect(toolchain.setup.join(" && ")).toMatch(setup);
});
