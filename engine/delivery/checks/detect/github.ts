import { readYaml } from "../../../system/files/yaml.ts";
import { isOtherWork, needsOf, runsOnChanges, type Step } from "../../../team/gates/ci.ts";
import { fieldsOf, type Place, textsIn } from "./ecosystem.ts";

/** Gitea and Forgejo read the same format. */
const WORKFLOWS = ["github", "gitea", "forgejo"].flatMap((host) => [
  `.${host}/workflows/*.yml`,
  `.${host}/workflows/*.yaml`,
]);

type Fields = Record<string, unknown>;

function isForChanges(on: unknown): boolean {
  const events = [...textsIn(on), ...Object.keys(fieldsOf(on))];
  const push = Object.keys(fieldsOf(fieldsOf(on).push));
  const isForTags = push.some((key) => key.startsWith("tags")) && !push.some((key) => key.startsWith("branches"));
  return events.includes("pull_request") || events.includes("merge_group") || (events.includes("push") && !isForTags);
}

/** The command that a step stands for, also where an action runs it. */
function scriptOf({ run, uses, with: given }: Fields): string {
  const { command, args = "", arguments: tasks } = fieldsOf(given);
  const [action] = String(uses).split("@");
  if (action === "golangci/golangci-lint-action") return "golangci-lint run";
  if (action === "actions-rs/cargo") return `cargo ${command} ${args}`;
  if (action === "actions-rs/clippy-check") return `cargo clippy ${args}`;
  if (action === "actions-rust-lang/rustfmt") return "cargo fmt --all --check";
  if (action === "gradle/gradle-build-action" && tasks) return `gradle ${tasks}`;
  return textsIn(run).join();
}

const OF_MATRIX = /\$\{\{ *matrix\.([\w-]+) *\}\}/;

/** A matrix mostly repeats one check. Where it lists folders or scripts, each value is a check of its own. */
function overMatrix(step: Step, job: Fields): Step[] {
  const script = String(step.script);
  const named = new RegExp(`\\b(?:run|make|just|yarn|pnpm|cd) ${OF_MATRIX.source}`).exec(script);
  const key = (OF_MATRIX.exec(step.folder) ?? named)?.[1];
  const values = textsIn(fieldsOf(fieldsOf(job.strategy).matrix)[key ?? ""]).filter((value) =>
    /^[\w:./-]+$/.test(value),
  );
  const filled = (text: string, value: string): string =>
    text.replace(new RegExp(OF_MATRIX, "g"), (whole, name) => (name === key ? value : whole));
  return values.length === 0
    ? [step]
    : values.map((value) => ({ ...step, script: filled(script, value), folder: filled(step.folder, value) }));
}

function stepsOfJob(workflow: Fields, job: Fields, id: string): Step[] {
  const steps = [job.steps].flat().map(fieldsOf);
  const isNightly = steps.some(({ uses, with: given }) =>
    /@nightly|^\S+ nightly/.test(`${uses} ${fieldsOf(given).toolchain}`),
  );
  const isOfAnother = steps.some(
    ({ uses, with: given }) =>
      /^actions\/checkout/.test(String(uses)) &&
      /^\w/.test(String(fieldsOf(given).repository ?? "")) &&
      !fieldsOf(given).path,
  );
  if (isNightly || isOfAnother || /^(windows|macos)/i.test(textsIn(job["runs-on"])[0] ?? "")) return [];
  const defaults = { ...fieldsOf(fieldsOf(workflow.defaults).run), ...fieldsOf(fieldsOf(job.defaults).run) };
  const shared = { ...fieldsOf(workflow.env), ...fieldsOf(job.env) };
  return steps.flatMap((step, at): Step[] => {
    const { shell = "sh", "working-directory": folder = "" } = step.uses
      ? fieldsOf(step.with)
      : { ...defaults, ...step };
    if (!runsOnChanges(String(step.if ?? "")) || !/^(ba)?sh\b/.test(String(shell))) return [];
    const own = fieldsOf(step.env);
    const earlier = steps.slice(0, at).map((each) => `${each.uses ?? ""}\n${each.run ?? ""}`);
    const needs = [job, step].some((each) => each["continue-on-error"] === true)
      ? "leave to fail"
      : needsOf({ variables: { ...shared, ...own }, hasServices: job.services !== undefined, earlier });
    return overMatrix({ job: id, script: scriptOf(step), folder: String(folder), shared, own, needs }, job);
  });
}

export function githubSteps(top: Place): Step[] {
  const read = (path: string): Fields => fieldsOf(readYaml(top.read(path)).value);
  const seen = new Set<string>();
  const stepsOf = (path: string, workflow: Fields): Step[] => {
    if (seen.size === seen.add(path).size) return [];
    return Object.entries(fieldsOf(workflow.jobs)).flatMap(([id, value]) => {
      const job = fieldsOf(value);
      if (!runsOnChanges(String(job.if ?? "")) || job.environment !== undefined || isOtherWork(id)) return [];
      const called = /^\.\/(.*)/.exec(String(job.uses))?.[1];
      return called ? stepsOf(called, read(called)) : stepsOfJob(workflow, job, `${path} ${id}`);
    });
  };
  // Where two workflows run one tool, the main one says how.
  const isMain = (path: string): number => Number(/\/(ci|tests?|main|build)\.\w+$/i.test(path));
  return top
    .find(WORKFLOWS)
    .filter((path) => !isOtherWork(path.replace(/.*\/|\.\w+$/g, "")))
    .sort((a, b) => isMain(b) - isMain(a))
    .flatMap((path) => {
      const workflow = read(path);
      return isForChanges(workflow.on) ? stepsOf(path, workflow) : [];
    });
}
