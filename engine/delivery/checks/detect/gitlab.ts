import { readYaml } from "../../../system/files/yaml.ts";
import { isOtherWork, needsOf, type Step } from "../../../team/gates/ci.ts";
import { fieldsOf, type Place, textsIn } from "./ecosystem.ts";

type Fields = Record<string, unknown>;

const NOT_JOBS = /^(\.|(default|include|stages|variables|workflow|image|services|cache|before_script|after_script)$)/;
const MOST_EXTENDS = 11;

function withIncludes(top: Place, path: string, seen = new Set<string>()): Fields {
  if (seen.size === seen.add(path).size) return {};
  const own = fieldsOf(readYaml(top.read(path.replace(/^\//, ""))).value);
  const paths = [own.include].flat().flatMap((each) => textsIn([each, fieldsOf(each).local]));
  return Object.assign({}, ...paths.map((each) => withIncludes(top, each, seen)), own);
}

function extended(all: Fields, name: string, known: Map<string, Fields>, depth = 0): Fields {
  const own = fieldsOf(all[name]);
  const parents = depth < MOST_EXTENDS ? textsIn(own.extends) : [];
  const parts = [...parents.map((parent) => known.get(parent) ?? extended(all, parent, known, depth + 1)), own];
  const job = Object.assign({}, ...parts, { variables: Object.assign({}, ...parts.map(({ variables }) => variables)) });
  known.set(name, job);
  return job;
}

/** Whether the job runs by itself for a merge request or an ordinary branch. */
function isForChanges({ when, only, rules }: Fields): boolean {
  if (/manual|never|on_failure/.test(String(when))) return false;
  const refs = textsIn(fieldsOf(only).refs ?? only);
  if (refs.length > 0 && !refs.some((ref) => /^(merge_requests|branches|pushes)$/.test(ref))) return false;
  const isOrdinary = (condition: string): boolean =>
    /== *["'](merge_request_event|push)|\$CI_(MERGE_REQUEST_I?ID|COMMIT_BRANCH) *($|&&|\|\|)|^$/.test(condition);
  return (
    rules === undefined ||
    [rules]
      .flat(10)
      .map(fieldsOf)
      .some((rule) => isOrdinary(String(rule.if ?? "")) && isForChanges(rule))
  );
}

export function gitlabSteps(top: Place): Step[] {
  if (!top.has(".gitlab-ci.yml")) return [];
  const all = withIncludes(top, ".gitlab-ci.yml");
  const known = new Map<string, Fields>();
  return Object.keys(all).flatMap((name) => {
    if (NOT_JOBS.test(name)) return [];
    const job: Fields = {
      services: all.services,
      before_script: all.before_script,
      ...fieldsOf(all.default),
      ...extended(all, name, known),
    };
    if (!isForChanges(job) || job.environment !== undefined || isOtherWork(name) || isOtherWork(String(job.stage)))
      return [];
    // Its lines share one shell, so a `cd` holds for those after it.
    const lines = textsIn([job.before_script, job.script]);
    const shared = { ...fieldsOf(all.variables), ...fieldsOf(job.variables) };
    const hasSecrets = job.secrets !== undefined || job.id_tokens !== undefined;
    const needs =
      job.allow_failure === true
        ? "leave to fail"
        : hasSecrets
          ? "a secret"
          : needsOf({ variables: shared, hasServices: [job.services ?? []].flat().length > 0, earlier: [] });
    return [{ job: name, script: lines, folder: "", shared, own: {}, needs }];
  });
}
