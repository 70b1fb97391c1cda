import { readFileSync } from "node:fs";
import { basename, dirname, join, relative } from "node:path";
import glob from "fast-glob";
import { expect, test } from "vitest";
import { NOUNS } from "../engine/frontends/catalog.ts";
import { filesMatching } from "../scripts/files-matching.ts";
import { REPOSITORY } from "./support/project.ts";

const ENGINE = join(REPOSITORY, "engine");

/** Each imports only those before it. The few loose files come first. */
const ORDER = [
  "team",
  "system",
  "ledger",
  "project",
  "sandbox",
  "delivery",
  "records",
  "automation",
  "agents",
  "commands",
  "frontends",
];

const layerOf = (file) => ORDER.indexOf(dirname(file).split("/")[0]);
const foldersIn = (cwd, deep = 1) => glob.sync("**", { cwd, deep, onlyDirectories: true, ignore: ["**/node_modules"] });

const sources = glob.sync("**/*.{ts,tsx}", { cwd: ENGINE }).map((file) => {
  const text = readFileSync(join(ENGINE, file), "utf8");
  const paths = [...text.matchAll(/(?:from |import\(?\s*)["`](\.[^"`]+\.tsx?)["`]/g)];
  return { file, text, imports: paths.map(([, path]) => relative(ENGINE, join(ENGINE, dirname(file), path))) };
});

const filesWith = (pattern, isChecked) =>
  sources.filter(({ file, text }) => isChecked(file) && pattern.test(text)).map(({ file }) => file);

test("no import points up the order, be it a type or an import()", () => {
  const upward = sources.flatMap(({ file, imports }) =>
    imports.filter((target) => layerOf(target) > layerOf(file)).map((target) => `${file} -> ${target}`),
  );
  expect(foldersIn(ENGINE).sort()).toEqual(ORDER.toSorted());
  expect(sources.flatMap(({ imports }) => imports).length).toBeGreaterThan(500);
  expect(upward).toEqual([]);
});

test("AGENTS.md gives the same order", () => {
  const rows = readFileSync(join(REPOSITORY, "AGENTS.md"), "utf8").matchAll(/^\d+\. `(\w+)\/` /gm);
  expect([...rows].map(([, folder]) => folder)).toEqual(ORDER);
});

test("the rules touch no file, clock, process or chance", () => {
  const effect = /from "node:|\bDate\.now\(|new Date\(\)|\bprocess\.\w|Math\.random/;
  expect(filesWith(effect, (file) => layerOf(file) === 0)).toEqual([]);
});

test("only the rules move a task", () => {
  const move = /type: "task\.(claimed|assigned|released|returned|submitted|approved|blocked|unblocked|closed)"/;
  expect(filesWith(move, (file) => layerOf(file) > 0)).toEqual([]);
});

test("places in the table of open tasks stay behind its door", () => {
  const place = /\.(places|outlineAt|tasksAt|placeOf|links)\(|\.redone\b/;
  expect(filesWith(place, (file) => !/^team\/tasks\/(open|graph|backlog)\.ts$/.test(file))).toEqual([]);
});

test("only system/process detaches a process or signals one", () => {
  const owning = /process\.kill\(|spawn\([^;]*detached: true/;
  expect(filesWith(owning, (file) => !file.startsWith("system/process/"))).toEqual([]);
});

test("each first word of a command has the file of its name", () => {
  const files = glob.sync("{,frontends/}commands/*.ts", { cwd: ENGINE });
  expect(files.map((file) => basename(file, ".ts")).sort()).toEqual([...NOUNS.keys()].sort());
});

test("tests/ mirrors engine/", () => {
  const own = foldersIn(join(REPOSITORY, "tests"), 2).filter((folder) => !/^(faults|fixtures|support)\b/.test(folder));
  expect(foldersIn(ENGINE, 2)).toEqual(expect.arrayContaining(own));
});

test("a pattern of the build that matches nothing is an error", () => {
  expect(() => filesMatching("engine/gone/*.ts")).toThrow("engine/gone/*.ts matches no file");
});
