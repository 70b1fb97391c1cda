import { statSync } from "node:fs";
import { basename, dirname, join, relative, resolve } from "node:path";
import { cannotAnswer, Failure, failureText } from "../../failure.ts";
import { LIMITS } from "../../limits.ts";
import type { Caller } from "../../project/session.ts";
import { listNames, readInput } from "../../system/files/read.ts";
import type { YamlProblem } from "../../system/files/yaml.ts";
import { locateProject } from "../../system/git/locate.ts";
import { packageFile } from "../../system/package.ts";
import type { Graph } from "../../team/workflows/graph.ts";
import { variablesFor } from "../../team/workflows/start.ts";
import { count, lines, oneLine, some } from "../../text.ts";
import { type Compiled, compile } from "./compile.ts";
import { GUIDE_HINT } from "./guide.ts";
import { problemLine } from "./problems.ts";
import { NAME } from "./schema.ts";

const YAML_FILE = /\.ya?ml$/;

export interface Definition {
  file: string;
  /** Its own graph, then that of every workflow that it may call. Empty where there are errors. */
  graphs: Graph[];
  errors: (YamlProblem & { file: string })[];
}

/** The project's own come first, so that one of them takes the place of a shipped one. */
function foldersOf({ cwd, project = "." }: Caller): string[] {
  const start = resolve(cwd, project);
  const { checkout = start, root = start } = locateProject(start) ?? {};
  const own = [...new Set([checkout, root])].map((folder) => join(folder, ".agents", "workflows"));
  return [...own, packageFile("templates", "workflows")];
}

function isFile(path: string): boolean {
  return statSync(path, { throwIfNoEntry: false })?.isDirectory() === false;
}

function fileNamed(name: string, folders: readonly string[]): string | undefined {
  if (!NAME.test(name)) return undefined;
  const bare = name.replace(YAML_FILE, "");
  return folders.flatMap((folder) => [join(folder, `${bare}.yaml`), join(folder, `${bare}.yml`)]).find(isFile);
}

/** An unreadable file is reported as a problem and not thrown, so that the other files are still listed. */
function compileFile(path: string): Compiled {
  try {
    return compile(readInput(path, LIMITS.yaml));
  } catch (error) {
    if (!(error instanceof Failure)) throw error;
    return { problems: [{ line: 1, message: failureText(error) }], calls: [] };
  }
}

/** Every workflow that can be run by name, with its file. */
export function availableWorkflows(caller: Caller): { name: string; file: string; shipped: boolean }[] {
  const folders = foldersOf(caller);
  const files = folders.flatMap(listNames).filter((file) => YAML_FILE.test(file));
  return [...new Set(files.map((file) => file.replace(YAML_FILE, "")))].sort().flatMap((name) => {
    const file = fileNamed(name, folders);
    return file ? { name, file, shipped: dirname(file) === folders.at(-1) } : [];
  });
}

/** Reads a workflow, given as a file or a name, with all that it calls. */
export function readDefinition(caller: Caller, typed: string): Definition {
  const folders = foldersOf(caller);
  const paths = [resolve(caller.cwd, typed), resolve(caller.cwd, caller.project ?? ".", typed)];
  const file = (NAME.test(typed) && !YAML_FILE.test(typed) && fileNamed(typed, folders)) || paths.find(isFile);
  const top = file ?? fileNamed(typed, folders);
  if (top === undefined) {
    const names = availableWorkflows(caller).map(({ name }) => name);
    const hint = `Name a YAML file, or one of ${some(names, 10)}. ${GUIDE_HINT}`;
    throw cannotAnswer("unknown-workflow", `There is no workflow or file ${oneLine(typed, 200)}.`, hint);
  }
  const shown = (path: string): string => (path.startsWith(`${caller.cwd}/`) ? relative(caller.cwd, path) : path);
  const errors: Definition["errors"] = [];
  const graphs = new Map<string, Graph | undefined>();

  const load = (path: string, callers: string[]): void => {
    const { graph, problems, calls } = compileFile(path);
    // A child workflow is looked up by its file's name, so that replaces the name inside the file.
    graphs.set(path, graph && callers.length > 0 ? { ...graph, name: basename(path).replace(YAML_FILE, "") } : graph);
    errors.push(...problems.map((problem) => ({ file: shown(path), ...problem })));
    for (const { name, vars, line } of calls) {
      const fault = (message: string): number => errors.push({ file: shown(path), line, message });
      const child = fileNamed(name, [dirname(top), ...folders]);
      if (child === undefined || YAML_FILE.test(name)) fault(`there is no workflow ${name}`);
      else if ([...callers, path].includes(child) || name === graphs.get(top)?.name) fault(`${name} would call itself`);
      else {
        if (!graphs.has(child)) load(child, [...callers, path]);
        const called = graphs.get(child);
        try {
          if (called) variablesFor(called, vars);
        } catch (error) {
          if (!(error instanceof Failure)) throw error;
          fault(error.message.replace(/\.$/, ""));
        }
      }
    }
  };
  load(top, []);
  return {
    file: shown(top),
    errors,
    graphs: errors.length > 0 ? [] : [...graphs.values()].flatMap((each) => each ?? []),
  };
}

export function requireGraphs(caller: Caller, typed: string): [Graph, ...Graph[]] {
  const { file, errors, graphs } = readDefinition(caller, typed);
  const [graph, ...called] = graphs;
  if (graph) return [graph, ...called];
  throw cannotAnswer(
    "invalid-workflow",
    `${oneLine(file)} has ${count(errors.length, "error")}.`,
    `Correct those lines. ${GUIDE_HINT}`,
  ).with({ detail: lines(errors.slice(0, 50).map(problemLine)), data: { errors } });
}
