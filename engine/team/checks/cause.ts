import { printable } from "../../text.ts";

/** How compilers, test runners and package managers mark the line that says what went wrong. */
const MARKED =
  /^\s*(not ok |[✖✗×●] |E {3}|(error|fatal|panic)(\[\w+\])?:|npm (error|ERR!) )|\berror TS\d|:\d+: (fatal )?error\b|\b(FAIL(ED)?|AssertionError|panicked at)\b|\bERR_[A-Z]/;
/** Words that suggest a failure, though the name of a passing test may hold them too. */
const LIKELY =
  /(?<![\w/.-])([a-z]*(error|exception)|fatal|panic(ked)?|fail(ed|ure)?|not found|no such file|cannot find|permission denied|segmentation fault)(?![\w/-]|\.\w)/i;
const ERROR_CODE = /\bE[A-Z]{4,}:/;
/** A count of none, a test that passed, or a warning. */
const HARMLESS =
  /\b(0|no) (errors?|fail\w*)|\b(errors?|fail\w*)[ :=]+0\b|^\s*(ok |[✓✔√] |(npm )?warn|# Subtest|std(out|err) \| |at )|\b(PASS(ED)?|\.\.\. ok)[\s[\]\d%]*$/i;

const MOST_LINE = 300;
const MOST_CAUSES = 4;
/** The lines after a cause usually give its place or its values. */
const FOLLOWING = 3;

/** Where the first marked lines are and, if that leaves room, the first likely ones. A repeated line counts once. */
function placesOfCauses(lines: readonly string[], most: number): number[] {
  const [marked, likely] = [new Map<string, number>(), new Map<string, number>()];
  for (let at = 0; at < lines.length && marked.size < most; at++) {
    const line = lines[at]?.slice(0, MOST_LINE) ?? "";
    const kind = MARKED.test(line)
      ? marked
      : likely.size < most && (LIKELY.test(line) || ERROR_CODE.test(line)) && likely;
    if (kind && !kind.has(line) && !HARMLESS.test(line)) kind.set(line, at);
  }
  return [...marked.values(), ...likely.values()].slice(0, most).sort((a, b) => a - b);
}

/** The lines that best say why a command failed. A line too long to keep is passed over, since half a secret could not be masked. */
export function causesIn(text: string, most: number): string[] {
  const lines = printable(text)
    .split("\n")
    .filter((line) => line.length <= 2 * MOST_LINE);
  return placesOfCauses(lines, most).flatMap((at) => lines[at] ?? []);
}

export function lastLines(text: string, lines: number, chars: number): string {
  return text.trimEnd().slice(-chars).split("\n").slice(-lines).join("\n");
}

/** The end of a failed command's output, after the first lines further up that say what went wrong. */
export function causeAndEnd(output: string, lines: number, chars: number): string {
  const end = lastLines(output, lines, chars);
  const before = output.trimEnd().slice(0, -end.length).split("\n");
  const following = (at: number): number[] => Array.from({ length: FOLLOWING + 1 }, (_, step) => at + step);
  const shown = new Set(
    placesOfCauses(before, MOST_CAUSES)
      .flatMap(following)
      .filter((at) => before[at]),
  );
  const causes = [...shown].map(
    (at) => `${at > 0 && !shown.has(at - 1) ? "[...]\n" : ""}${before[at]?.slice(0, MOST_LINE)}`,
  );
  return causes.length === 0 ? end : [...causes, "[...]", end].join("\n");
}
