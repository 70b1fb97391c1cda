import { readYaml } from "../../../system/files/yaml.ts";
import { needsOf, type Step } from "../../../team/gates/ci.ts";
import { fieldsOf, type Place, textsIn } from "./ecosystem.ts";

/** Only the `script` that every job of the matrix shares. */
export function travisSteps(top: Place): Step[] {
  if (!top.has(".travis.yml")) return [];
  const { script, services, before_script: before } = fieldsOf(readYaml(top.read(".travis.yml")).value);
  const needs = needsOf({ variables: {}, hasServices: services !== undefined, earlier: textsIn(before) });
  return [{ job: "script", script: textsIn(script), folder: "", shared: {}, own: {}, needs }];
}
