import { type Candidate, kindOf, type Need } from "./choose.ts";

/** Which steps of a project's CI are checks of every change, and could run in a checkout. */

export interface Step {
  job: string;
  /** A list is of scripts that run in one shell. */
  script: string | string[];
  folder: string;
  /** The variables of the workflow and the job, and those of the step. */
  shared: Record<string, unknown>;
  own: Record<string, unknown>;
  needs?: Need;
}

const OTHER_WORK =
  /(^|[^a-z])(release|publish|deploy(ment)?|pages|preview|upload|bench(marks?)?|perf(ormance)?|codspeed|fuzz(ing)?|codeql|nightly|canary|miri|msrv|minimal|autofix|docs?|documentation|website|examples?|external|downstream|ecosystem|size)([^a-z]|$)/i;

/** Of a workflow, a job or a folder, by its name. */
export function isOtherWork(name: string): boolean {
  return (
    OTHER_WORK.test(name) && !/lint|(^|[^a-z])(ci|build|test)[^a-z]+(and[^a-z]+)?(release|publish|deploy)/i.test(name)
  );
}

/** Whether a GitHub `if` holds for an ordinary change on Linux. One that it cannot judge does. */
export function runsOnChanges(condition: string): boolean {
  const isRare = (part: string): boolean =>
    /^\W*false\W*$|(?<!!)(failure|cancelled)\(\)|(?<!! *)(startsWith|contains)\((?!needs)|github\.ref\w* *==|\binputs\.|== *'(?:windows|macos|nightly|beta|schedule|release|workflow_\w+|issue\w*|tag)|!= *'(?:linux|pull_request)'/i.test(
      part,
    );
  return !condition
    .replace(/success\(\) *\|\| *failure\(\)/, "")
    .split("||")
    .every(isRare);
}

/** Caches, coverage reports and registries take these, and the checks pass without them. */
const OPTIONAL_SECRET = /GITHUB_TOKEN|GH_TOKEN|TURBO_|NX_|CODECOV|COVERALLS|SONAR|DEVELOCITY|GRADLE_|NPM_|NODE_AUTH/i;
const STARTS_SERVICE =
  /\b(docker[ -]compose\b.* up|docker run\b.* (-d|--detach)|systemctl start|service \S+ start|supabase start|wait-on)\b|[^&]& *$|^[\w-]+\/\S*(postgres|mysql|mariadb|redis|mongo|elasticsearch|localstack|kind-action|minikube)/im;

export function needsOf(given: {
  variables: Record<string, unknown>;
  hasServices: boolean;
  earlier: readonly string[];
}): Need | undefined {
  const settings = Object.entries(given.variables).map(([name, value]) => `${name}=${value}`);
  if (settings.some((each) => /\bsecrets[.[]/.test(each) && !OPTIONAL_SECRET.test(each))) return "a secret";
  return given.hasServices || given.earlier.some((text) => STARTS_SERVICE.test(text)) ? "a service" : undefined;
}

/** What one check needs, of all that CI gives its step. `isOwn` where it is given to that step alone. */
export function neededBy(check: Candidate, given: Need | undefined, isOwn: boolean): Need | undefined {
  const { name = "", acts } = check;
  const kind = kindOf(check);
  const drivesBrowser =
    /browser/.test(name) ||
    (/e2e/.test(name) && acts.some(({ does }) => does === "unknown")) ||
    acts.some((act) => act.does === "check" && /playwright|cypress|karma/.test(act.tool));
  if (acts.some((act) => act.does === "harm" && act.startsService)) return "a service";
  // A project's one way to test is its gate, whatever that drives.
  if (given === undefined) return drivesBrowser && name !== "test" ? "a browser" : undefined;
  if (given === "leave to fail") return given;
  const isStatic = kind !== undefined && kind !== "test" && (kind !== "build" || given === "a service");
  return isStatic && !isOwn ? undefined : given;
}

/** Of a whole job's variables, most are about the runner. These change what a check finds. */
const TELLING =
  /^(RUSTDOCFLAGS|NODE_(ENV|OPTIONS)|(RAILS|RACK|APP)_ENV|TZ|DJANGO_SETTINGS_MODULE|CGO_ENABLED|GOOS|GOARCH)$/;
const OF_THE_RUNNER = /^(CI|PATH|HOME|FORCE_COLOR|CARGO_TERM_COLOR)$/;

/** The assignments that go before a step's command. Undefined where only CI knows one of its own. */
export function variablesOf({ shared, own }: Step): string[] | undefined {
  const isKnown = ([name, value]: [string, unknown]): boolean =>
    /^[A-Za-z_]\w*$/.test(name) &&
    typeof value !== "object" &&
    !/\$|\n|:\/\//.test(String(value)) &&
    !/TOKEN|SECRET|PASSWORD|KEY/i.test(name);
  const given = Object.entries(own).filter(([name]) => !OF_THE_RUNNER.test(name));
  if (!given.every(isKnown)) return undefined;
  const telling = Object.entries(shared).filter((entry) => TELLING.test(entry[0]) && isKnown(entry));
  return [...new Map([...telling, ...given])].map(([name, value]) => `${name}=${value}`);
}
