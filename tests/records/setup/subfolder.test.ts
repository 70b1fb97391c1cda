import { join } from "node:path";
import { expect, test } from "vitest";
import { workflow } from "../../support/detect.ts";
import { repository } from "../../support/project.ts";

const manifest = (scripts) => JSON.stringify({ scripts });
const commandsOf = ({ gates }) => gates.map(({ command }) => command);

test("a team that is started in a package has its gates, and follows that package alone", async () => {
  const files = {
    "api/package.json": manifest({ test: "a" }),
    "api/src/a.js": "",
    "web/package.json": manifest({ lint: "b" }),
  };
  const project = repository({ files });
  const npm = '#!/bin/sh\necho "$(basename "$PWD") $1" >> "$HOME/calls"\ntest -f package.json\n';
  project.write(join(project.home, "bin/npm"), npm, { mode: 0o755 });
  project.env.PATH = `${project.home}/bin:${project.env.PATH}`;

  const made = await project.ok("init", "--agents", "ceo,developer,reviewer", { cwd: join(project.root, "api/src") });
  expect([commandsOf(made), made.notes.join()]).toEqual([["cd api && npm test"], expect.stringContaining("of api")]);

  const steps = ["cd web && npm run lint", "cd api && sh ../ci/lint.sh", "cd api && sh ../ci/check.sh"];
  const [[path, ci]] = Object.entries(workflow(steps));
  await project.land({
    [path]: JSON.stringify(ci),
    "ci/lint.sh": "test -d src\n",
    "ci/check.sh": "git push\n",
    "api/package-lock.json": "{}",
  });

  expect(commandsOf(await project.ok("gates", "list"))).toEqual(["cd api && sh ../ci/lint.sh", "cd api && npm test"]);
  expect(new Set(project.read(join(project.home, "calls")).trim().split("\n"))).toEqual(
    new Set(["api ci", "api test"]),
  );
});

test("a folder with no check of its own belongs to the project, and init names a check that it leaves out", async () => {
  const [[path, ci]] = Object.entries(workflow(["npm test"], { services: { db: {} } }));
  const files = {
    "package.json": manifest({ lint: "a", test: "jest" }),
    "part/package.json": "{}",
    [path]: JSON.stringify(ci),
  };
  const project = repository({ files });

  const made = await project.ok("init", { cwd: join(project.root, "part") });

  expect([commandsOf(made), made.notes]).toEqual([["npm run lint"], [expect.stringContaining("--command 'npm test'")]]);
});
