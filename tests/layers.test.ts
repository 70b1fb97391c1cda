import { readFileSync } from "node:fs";
import { dirname, join, relative } from "node:path";
import glob from "fast-glob";
import { expect, test } from "vitest";
import { REPOSITORY } from "./support/project.ts";

const ENGINE = join(REPOSITORY, "engine");
const FRONT_ENDS = ["cli", "demo", "hooks", "library", "mcp", "supervisor", "web"];

/** Any folder that is not named here is an effect. */
function layerOf(file) {
  const folder = dirname(file).split("/")[0];
  if (FRONT_ENDS.includes(folder)) return 5;
  return { ".": 0, files: 0, team: 1, ledger: 2, commands: 4 }[folder] ?? 3;
}

const sources = glob.sync("**/*.{ts,tsx}", { cwd: ENGINE }).map((file) => {
  const text = readFileSync(join(ENGINE, file), "utf8");
  const imports = [...text.matchAll(/(from |import\()"(\.[^"]+\.tsx?)"/g)].map(([, how, path]) => ({
    target: relative(ENGINE, join(ENGINE, dirname(file), path)),
    onDemand: how !== "from ",
  }));
  return { file, text, imports };
});

test("imports point down, except that a command may start a front end", () => {
  const upward = sources.flatMap(({ file, imports }) =>
    imports
      .filter(({ target, onDemand }) => layerOf(target) > layerOf(file) && !(onDemand && layerOf(file) === 4))
      .map(({ target }) => `${file} -> ${target}`),
  );
  expect(sources.flatMap(({ imports }) => imports).length).toBeGreaterThan(500);
  expect(upward).toEqual([]);
});

test("the rules touch no file, clock, process or chance", () => {
  const effect = /from "(node:|[./]+\/files\/)|\bDate\.now\(|new Date\(\)|\bprocess\.\w|Math\.random/;
  expect(sources.filter(({ file, text }) => layerOf(file) === 1 && effect.test(text)).map(({ file }) => file)).toEqual(
    [],
  );
});
