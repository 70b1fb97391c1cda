import { readYaml } from "../../../system/files/yaml.ts";
import { isOtherWork, needsOf, type Step } from "../../../team/gates/ci.ts";
import { fieldsOf, type Place, textsIn } from "./ecosystem.ts";

const CONFIG = ".circleci/config.yml";

/** By name, how the workflows call each job. One that has `filters` for some branches only is not run for every change. */
function callsIn(workflows: unknown): Map<string, Record<string, unknown>> {
  const calls = Object.values(fieldsOf(workflows))
    .map(fieldsOf)
    .flatMap(({ jobs = [], triggers }) => (triggers ? [] : [jobs].flat()))
    .flatMap((job): [string, unknown][] => (typeof job === "string" ? [[job, {}]] : Object.entries(fieldsOf(job))))
    .map(([name, terms]) => [name, fieldsOf(terms)] as const);
  const isForAll = ({ filters }: Record<string, unknown>): boolean => {
    const { only, ignore } = fieldsOf(fieldsOf(filters).branches);
    return only === undefined && ignore !== "/.*/";
  };
  return new Map(calls.filter(([, terms]) => isForAll(terms)));
}

export function circleSteps(top: Place): Step[] {
  if (!top.has(CONFIG)) return [];
  const { jobs, workflows } = fieldsOf(readYaml(top.read(CONFIG)).value);
  const called = workflows === undefined ? new Map([["build", {}]]) : callsIn(workflows);
  return [...called].flatMap(([job, terms]) => {
    const { steps = [], docker = [], environment, macos } = fieldsOf(fieldsOf(jobs)[job]);
    if (isOtherWork(job) || macos) return [];
    const shared = fieldsOf(environment);
    const hasServices = [docker].flat().length > 1;
    const earlier: string[] = [];
    return [steps].flat().flatMap((step): Step | [] => {
      const { run } = fieldsOf(step);
      const { command = run, working_directory: folder = "", environment: own, background } = fieldsOf(run);
      const [script] = textsIn(command);
      if (script === undefined) return [];
      const needs = "context" in terms ? "a secret" : needsOf({ variables: shared, hasServices, earlier });
      earlier.push(background ? `${script} &` : script);
      if (background || /<<.*>>/.test(script) || String(folder).startsWith("~")) return [];
      return { job, script, folder: String(folder), shared, own: fieldsOf(own), needs };
    });
  });
}
