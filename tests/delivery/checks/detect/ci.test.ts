// biome-ignore-all lint/suspicious/noTemplateCurlyInString: these are GitHub's expressions
import fc from "fast-check";
import { expect, test } from "vitest";
import { detect, scripts, workflow } from "../../../support/detect.ts";

/** Only CI makes a gate of this script. */
const STEP = "npm run verify-api";
const PROJECT = scripts({ "verify-api": "node api.js" });

test.each([
  ["GitHub", workflow([STEP])],
  ["a branch's push", workflow([STEP], {}, { on: { push: { branches: ["main"], tags: ["v*"] } } })],
  ["a step among others", workflow([`npm ci\n${STEP} # the API\nnpm publish`])],
  ["a matrix, once", workflow([STEP], { strategy: { matrix: { node: [20, 22] } } })],
  ["a matrix of scripts", workflow(["npm run ${{ matrix.s }}"], { strategy: { matrix: { s: ["verify-api"] } } })],
  ["a step for Linux", workflow([{ run: STEP, if: "runner.os == 'Linux' && !cancelled()" }])],
  ["a job with a cache's token", workflow([STEP], { env: { TURBO_TOKEN: "${{ secrets.TURBO_TOKEN }}" } })],
  ["Forgejo", { ".forgejo/workflows/a.yaml": Object.values(workflow([STEP]))[0] }],
  [
    "a called workflow",
    { ...workflow([], { uses: "./.github/workflows/b.yml" }), ...workflow([STEP], {}, { on: "workflow_call" }, "b") },
  ],
  ["GitLab", { ".gitlab-ci.yml": { include: "/a.yml", api: { extends: ".a" } }, "a.yml": { ".a": { script: STEP } } }],
])("a check is taken from %s", (_, ci) => expect(detect({ ...PROJECT, ...ci }).commands).toEqual([STEP]));

test.each([
  ["a workflow for tags", workflow([STEP], {}, { on: { push: { tags: ["v*"] } } })],
  ["a scheduled one", workflow([STEP], {}, { on: { schedule: [], workflow_dispatch: null } })],
  ["a release", workflow([STEP], {}, {}, "release")],
  ["a deployment", workflow([STEP], { environment: "production" })],
  ["a job for tags", workflow([STEP], { if: "startsWith(github.ref, 'refs/tags/')" })],
  ["a job for Windows", workflow([STEP], { "runs-on": "windows-latest" })],
  ["a step that may fail", workflow([{ run: STEP, "continue-on-error": true }, `${STEP} || true`])],
  ["a step with a secret", workflow([{ run: STEP, env: { KEY: "${{ secrets.KEY }}" } }])],
  ["a step with the host's token", workflow([{ run: STEP, env: { GH_TOKEN: "${{ github.token }}" } }])],
  ["an expression", workflow([`${STEP} -- \${{ matrix.flag }}`, { run: STEP, "working-directory": "${{ env.A }}" }])],
  ["a condition", workflow([`if [ -f a ]; then\n  ${STEP}\nfi`])],
  ["a folder outside", workflow([`cd .. && ${STEP}`, `cd /srv && ${STEP}`])],
  ["a folder that only CI makes", workflow([`cd package && ${STEP}`])],
  ["a program that is not known", workflow(["./verify", "node check.js", "npx some-linter", "npx eslint ."])],
  ["broken YAML", { ".github/workflows/a.yml": "on: [push\n" }],
  ["GitLab's manual job", { ".gitlab-ci.yml": { api: { script: STEP, when: "manual" } } }],
  ["GitLab's job for tags", { ".gitlab-ci.yml": { api: { script: STEP, rules: [{ if: "$CI_COMMIT_TAG" }] } } }],
])("nothing is taken from %s", (_, ci) => expect(detect({ ...PROJECT, ...ci }).commands).toEqual([]));

test.each([
  ["a service", workflow(["npm run lint", "npm test"], { services: { db: {} } })],
  ["a service", workflow(["docker compose up -d", "npm run lint", "npm test -- $SHARD"])],
  ["a service", { ".gitlab-ci.yml": { services: ["postgres"], all: { script: ["npm run lint", "npm test"] } } }],
  ["a secret", workflow(["npm run lint", "npm test"], { env: { STRIPE: "${{ secrets.STRIPE }}" } })],
])("tests that CI runs with %s are left out, and named", (needs, ci) => {
  expect(detect({ ...scripts({ lint: "eslint .", test: "jest" }), ...ci })).toMatchObject({
    commands: ["npm run lint"],
    leftOut: [{ command: expect.stringMatching(/^npm test/), needs }],
  });
});

test("CI's form of a check wins, the scripts fill in, and what CI runs after the build stays after it", () => {
  const all = { build: "tsup", lint: "eslint .", types: "tsc", test: "jest", "test:cov": "jest --coverage" };
  const ci = workflow(["npm run build", "npm run types", { run: "npm run test:cov", env: { TZ: "Asia/Tokyo" } }]);
  expect(detect({ ...scripts(all), ...ci }).gates).toEqual([
    { name: "lint", command: "npm run lint" },
    { name: "build", command: "npm run build" },
    { name: "types", command: "npm run types" },
    { name: "test", command: "TZ=Asia/Tokyo npm run test:cov" },
  ]);
});

test("a target or a script that CI calls is judged by all that it leads to", () => {
  const files = {
    "go.mod": "",
    Makefile:
      "GO ?= go\ntest: vet\n\t@$(GO) test ./...\nvet:\n\t$(GO) vet ./...\nlint: tools\n\tx\ntools:\n\tgo install x@v1\n",
    justfile: "check: fmt\n  go build ./...\nci:\n  ./ship.sh\nfmt:\n  gofmt -l .\n",
    "Taskfile.yml": { tasks: { verify: { cmds: [{ task: "send" }] }, send: { cmds: ["scp a b:"] } } },
    "ship.sh": "git push\n",
    "check.sh": "#!/bin/sh\nif true; then ${PREFIX}black .; fi\n",
    ...workflow(["make lint", "make test", "just check", "just ci", "task verify", "./check.sh", "make absent-test"]),
  };
  expect(detect(files).commands).toEqual(["just check", "make test"]);
});

test("packages that CI checks in other folders are installed, and a team in one gets only its own", () => {
  const files = {
    "web/package.json": { scripts: { test: "jest" } },
    "web/package-lock.json": "",
    "api/requirements.txt": "flask\n",
    ...workflow([{ run: "npm test", "working-directory": "./web" }, "cd api\npip install flake8\nflake8 app"]),
  };
  expect(detect(files)).toMatchObject({
    commands: ["cd api && python3 -m flake8 app", "cd web && npm test"],
    setup: [
      "python3 -m venv .venv",
      "cd api && ../.venv/bin/pip install -q -r requirements.txt flake8",
      expect.stringMatching(/^cd web && npm ci /),
    ],
  });
  expect(detect(files, "web").commands).toEqual(["cd web && npm test"]);
});

test("CI files of any shape never stop detection", () => {
  const pieces = [..."'\"`$\\(){}|&;<>*#\n ", "${{", "cd ", "make ", "npm run ", "sh -c ", "cargo test ", "../"];
  const script = fc.array(fc.constantFrom(...pieces)).map((all) => all.join(""));
  const property = fc.property(script, fc.jsonValue({ maxDepth: 2 }), (run, value) => {
    const step = { run, env: value, with: value, if: value };
    const gitlab = { include: value, a: { script: run, extends: value, rules: value, only: value }, b: value };
    const own = { "Cargo.toml": "", Makefile: `test: ${run}\n\t${run}`, ...scripts({ test: run, lint: value }) };
    detect({ ...own, ...workflow([run, step, value], { strategy: value }), ".gitlab-ci.yml": gitlab });
  });
  fc.assert(property, { seed: 1, numRuns: 60 });
});

test("CircleCI's and Travis's checks count, and so do tests by any name where there is no `test`", () => {
  const own = scripts({
    "test:e2e": "vitest run",
    "test:ui": "playwright test",
    style: "eslint .",
    ship: "npm publish",
  });
  expect(detect(own).commands).toEqual(["npm run test:e2e"]);
  const jobs = {
    check: { steps: ["checkout", { run: "npm run style" }] },
    late: { steps: [{ run: { command: "tsc" } }] },
  };
  const workflows = { version: 2, all: { jobs: ["check", { late: { filters: { branches: { only: "main" } } } }] } };
  for (const ci of [
    { ".circleci/config.yml": { jobs, workflows } },
    { ".travis.yml": { script: ["npm run style", "npm run ship"] } },
  ])
    expect(detect({ ...own, ...ci }).commands).toEqual(["npm run style", "npm run test:e2e"]);
});
