import { expect, test } from "vitest";
import { detect, scripts } from "../../../support/detect.ts";

test.each([
  [
    "an aggregate gives way to its parts",
    {
      check: "npm run check:type && npm run check:lint && npm run check:format",
      "check:format": "prettier --check .",
      "check:lint": "eslint .",
      "check:type": "run-s check:type:*",
      "check:type:js": "tsc -p js",
      "check:type:ts": "tsc -p ts",
      "fix:lint": "eslint --fix .",
    },
    ["npm run check:format", "npm run check:lint", "npm run check:type"],
  ],
  ["a part that the tests run is not run again", { test: "npm run lint && jest", lint: "eslint ." }, ["npm test"]],
  ["nor is a hook", { pretest: "tsc --noEmit", test: "jest", typecheck: "tsc --noEmit" }, ["npm test"]],
  ["the checking form wins", { lint: "biome lint --write .", "lint:check": "biome lint ." }, ["npm run lint:check"]],
  ["a fixer loses its flag", { lint: "eslint src --fix" }, ["npx --no-install eslint src"]],
  [
    "so does one that a script passes on",
    { lint: "npm run js -- --fix", js: "eslint ." },
    ["npx --no-install eslint ."],
  ],
  ["a formatter is no check", { format: "prettier --write .", fmt: "node tidy.js" }, []],
  ["unless it only checks", { format: "prettier -c ." }, ["npm run format"]],
  ["a watcher gives way", { test: "jest --watchAll", "test:ci": "jest --ci" }, ["npm run test:ci"]],
  ["or loses its flag", { test: "jest --watch" }, ["npx --no-install jest"]],
  ["or is told that it is in CI", { test: "react-scripts test" }, ["CI=true npm test"]],
  ["tests that record their results are not run so", { test: "jest -u" }, ["npx --no-install jest"]],
  ["tests do not fix on their way", { test: "xo --fix && ava" }, ["npx --no-install xo", "npx --no-install ava"]],
  ["a watcher that is turned off is none", { test: "vitest --watch false" }, ["npm test"]],
  ["an upload is cut off", { test: "jest && codecov" }, ["npx --no-install jest"]],
  ["what follows a service is no gate", { test: "docker compose up -d && jest" }, []],
  ["a hook that deploys spoils a script", { build: "node make.js", postbuild: "node deploy.js" }, []],
  ["so does a program within a substitution", { test: 'node t.js "$(curl example.com)"' }, []],
  ["and a global install", { lint: "npm i -g x; x" }, []],
  ["and a write to the home folder", { build: "tsc && cp -r dist ~/lib" }, []],
  ["one that cannot fail is no check", { lint: "eslint . || true" }, []],
  ["a build may tidy up after itself", { build: "tsup", postbuild: "prettier --write ." }, ["npm run build"]],
  ["scripts that call each other end", { lint: "npm run test", test: "npm run lint" }, ["npm run lint", "npm test"]],
  ["one that calls itself for ever is no check", { lint: "npm run lint a" }, []],
  ["a name is never a shell word", { "check:a;b": "eslint ." }, ["npm run 'check:a;b'"]],
])("%s", (_, all, commands) => expect(detect(scripts(all)).commands).toEqual(commands));

const WORKSPACE = {
  "package.json": { workspaces: ["packages/*"] },
  "package-lock.json": "",
  "packages/api/package.json": { scripts: { test: "jest", typecheck: "tsc" }, dependencies: { db: "*" } },
  "packages/db/package.json": { name: "db", scripts: { build: "tsup" }, dependencies: { core: "*" } },
  "packages/core/package.json": { name: "core", scripts: { build: "tsup" } },
  "packages/web/package.json": { scripts: { build: "vite build", lint: "eslint --fix ." } },
};

test("a workspace builds before it checks types, and only checks where a member would fix", () => {
  expect(detect(WORKSPACE).commands).toEqual([
    "npm run build --workspaces --if-present",
    "cd packages/web && npx --no-install eslint .",
    "npm run typecheck --workspaces --if-present",
    "npm run test --workspaces --if-present",
  ]);
});

test("a member is installed from the top, and checked after the members that it loads are built", () => {
  expect(detect(WORKSPACE, "packages/api")).toMatchObject({
    gates: [
      { name: "build-core", command: "cd packages/core && npm run build" },
      { name: "build-db", command: "cd packages/db && npm run build" },
      { name: "types", command: "cd packages/api && npm run typecheck" },
      { name: "test", command: "cd packages/api && npm test" },
    ],
    setup: [expect.stringMatching(/^npm ci /)],
  });
});

test("a member with no such script gets the check that the top runs on all, but not other members' scripts", () => {
  const top = scripts(
    { test: "vitest run", typecheck: "npm run typecheck -w packages/api" },
    { workspaces: ["packages/*"] },
  );
  expect(detect({ ...WORKSPACE, ...top }, "packages/core").commands).toEqual([
    "cd packages/core && npm run build",
    "npm test",
  ]);
});

test("a package that no workspace lists is installed in its own folder", () => {
  const files = { ...WORKSPACE, "my tool/package.json": { scripts: { test: "jest" } }, "my tool/yarn.lock": "" };
  expect(detect(files, "my tool")).toMatchObject({
    commands: ["cd 'my tool' && yarn test"],
    setup: [expect.stringMatching(/^cd 'my tool' && yarn install /)],
  });
});
