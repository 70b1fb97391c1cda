import { shownWord } from "../../text.ts";
import type { Gate } from "./state.ts";
import { type Act, isNamedForOtherWork, KINDS, type Kind, kindNamed, type Language } from "./tools.ts";

/** What CI gives a check, and a gate does not get. */
export type Need = "a secret" | "a service" | "a browser" | "leave to fail";

/** A command that the project runs, or that projects of its kind do. */
export interface Candidate {
  /** As it is run in `folder`, which is empty for the top. */
  command: string;
  folder: string;
  language: Language;
  /** Of the script or target that it calls. */
  name?: string;
  /** All that it leads to. */
  acts: Act[];
  /** The CI job that runs it. */
  job?: string;
  needs?: Need;
  /** It builds what the others load. */
  leads?: boolean;
}

/** A check that could not be made a gate. */
export interface LeftOut {
  command: string;
  needs: Need;
}

type Check = Extract<Act, { does: "check" }>;

const checksOf = ({ acts }: Pick<Candidate, "acts">): Check[] => acts.filter((act) => act.does === "check");
const keysOf = ({ acts }: Candidate): string[] => acts.flatMap((act) => ("key" in act ? act.key : []));

export function inFolder(folder: string, command: string): string {
  return folder === "" ? command : `cd ${shownWord(folder.replace(/^-/, "./-"))} && ${command}`;
}

/** Undefined unless it only checks. A program that is not known is trusted only within a script that is named as a check. */
export function kindOf({ name = "", acts }: Pick<Candidate, "name" | "acts">): Kind | undefined {
  const has = (does: Act["does"]): boolean => acts.some((act) => act.does === does);
  const done = KINDS.findLast((kind) => checksOf({ acts }).some((check) => check.kind === kind));
  const named = kindNamed(name);
  if (has("harm") || has("wait") || isNamedForOtherWork(name)) return undefined;
  // A build or a test may tidy on its way, since the runner fails any gate that changes a tracked file.
  const goesOn = done === "test" || done === "build" || named === "build";
  if ((has("fix") && !goesOn) || (has("hide") && !done)) return undefined;
  if (named === "format" && !done && !/check|verify|lint|test/i.test(name)) return undefined;
  if (named === undefined) return has("unknown") ? undefined : done;
  const isVague = named === "lint" && !/lint/i.test(name);
  return isVague || (named === "test" && name !== "test" && !has("unknown")) ? (done ?? named) : named;
}

type Chosen = Candidate & { kind: Kind };

/** Whether the others already do, in their own way, what this one would. */
function isCovered(usual: Chosen, others: readonly Chosen[]): boolean {
  const beside = others.filter(({ folder }) => folder === usual.folder);
  const own = checksOf(usual);
  if (own.length === 0) return beside.some(({ kind }) => kind === usual.kind);
  // A compiler that builds is not yet the check of types, which takes in the tests too.
  const theirs = beside
    .filter(({ kind }) => (kind === "build") === (usual.kind === "build") || usual.kind === "build")
    .flatMap(checksOf);
  return own.every(({ tool, kind }) => theirs.some((each) => each.tool === tool && each.kind === kind));
}

function withoutRepeats(all: readonly Chosen[], isBuildNeeded: boolean): Chosen[] {
  const keys = all.map((each) => new Set(keysOf(each)));
  const holds = (outer: number, inner: number): boolean =>
    [...(keys[inner] ?? [])].every((key) => keys[outer]?.has(key));
  return all.filter((one, at) =>
    all.every((other, rival) => {
      if (rival === at) return true;
      if (one.command === other.command && one.folder === other.folder) return at < rival;
      const staysApart = one.kind === "build" && other.kind !== "build" && (isBuildNeeded || one.leads);
      if (keys[at]?.size === 0 || staysApart || !holds(rival, at)) return true;
      return (
        holds(at, rival) && (one.kind === other.kind ? at < rival : KINDS.indexOf(one.kind) > KINDS.indexOf(other.kind))
      );
    }),
  );
}

function named(chosen: readonly Chosen[]): Gate[] {
  const names = new Map<Chosen, string>();
  const taken = (name: string): boolean => [...names.values()].includes(name);
  const isPlain = ({ name, kind, leads, folder }: Chosen): number =>
    leads ? -1 : Number(name === undefined || name === kind) + 2 * Number(folder === "");
  for (const one of chosen.toSorted((a, b) => isPlain(b) - isPlain(a))) {
    const { kind, folder, language, name = checksOf(one)[0]?.tool.split(" ").at(-1) ?? "" } = one;
    const first = chosen.find((each) => names.get(each) === kind);
    const mark =
      one.leads || first?.folder !== folder
        ? folder.replace(/.*\//, "")
        : first.language !== language && language !== "any"
          ? language
          : name;
    const words = new Set([
      kind,
      ...mark
        .toLowerCase()
        .split(/[^a-z\d]+/)
        .filter(Boolean),
    ]);
    const wanted = first || one.leads ? [...words].join("-").slice(0, 30) : kind;
    let free = wanted;
    for (let number = 2; taken(free); number++) free = `${wanted}-${number}`;
    names.set(one, free);
  }
  return chosen.map((one) => ({ name: names.get(one) ?? one.kind, command: inFolder(one.folder, one.command) }));
}

/** CI's checks come first, and `usual` ones fill in what it leaves. */
export function chooseGates(
  fromCi: readonly Candidate[],
  usual: readonly Candidate[],
): { gates: Gate[]; chosen: Candidate[]; leftOut: LeftOut[] } {
  const judged = (all: readonly Candidate[]): Chosen[] =>
    all.flatMap((each) => {
      // One that can never be a gate still shows which checks need more than a checkout.
      const kind = kindOf(each) ?? (each.needs && checksOf(each).find((check) => check.kind === "test")?.kind);
      return kind ? { ...each, kind } : [];
    });
  const ci = judged(fromCi);
  const free = ci.filter(({ needs }) => needs === undefined);
  // Tests may fail on a runtime that is being tried out, and must pass on the others.
  const isTrial = ({ needs, kind }: Chosen): boolean => needs === "leave to fail" && kind === "test";
  const needy = ci.filter((each) => each.needs !== undefined && !isTrial(each) && !isCovered(each, free));
  // With its tests out of reach, a linter in the same script must not bring them back.
  const isBarred = (each: Chosen): boolean => {
    const tests = { ...each, acts: checksOf(each).filter(({ kind }) => kind === "test") };
    return isCovered(each, needy) || (tests.acts.length > 0 && isCovered(tests, needy));
  };
  const offered = judged(usual);
  const all = [...free, ...offered.filter((each) => each.leads || !(isCovered(each, free) || isBarred(each)))];

  const given = [...free, ...offered];
  const followsBuild = (one: Chosen): boolean =>
    KINDS.indexOf(one.kind) < KINDS.indexOf("build") &&
    given
      .slice(0, given.indexOf(one))
      .some(
        ({ kind, job, language }) =>
          kind === "build" && job === one.job && (job !== undefined || language === one.language),
      );
  const rank = (one: Chosen): number =>
    one.leads ? -1 : followsBuild(one) ? KINDS.indexOf("build") + 0.5 : KINDS.indexOf(one.kind);
  const chosen = withoutRepeats(all, all.some(followsBuild)).sort((a, b) => rank(a) - rank(b));
  const leftOut = withoutRepeats(needy, false).flatMap(({ folder, command, needs }) =>
    needs ? { command: inFolder(folder, command), needs } : [],
  );
  return { gates: named(chosen), chosen, leftOut };
}
