/** How compilers, test runners and package managers mark the line that says what went wrong. */
const CAUSE =
  /(?<![\w/.-])(error|fatal|panic(ked)?|exception|assertionerror|[a-z]+error|fail(ed|ure)?|not found|no such file|cannot find|permission denied|segmentation fault)(?![\w/-]|\.\w)|\bERR[!_]|\bE[A-Z]{4,}:|^\s*(not ok |[✖✗×●] )/i;
/** A count of none, a test that passed, or a warning. */
const HARMLESS =
  /\b(0|no) (errors?|fail\w*)|\b(errors?|fail\w*)[ :=]+0\b|^\s*(ok |[✓✔√] |(npm )?warn|# Subtest)|\b(PASS(ED)?|\.\.\. ok)\s*$|^\s*at /i;

const MOST_LINE = 300;
const MOST_CAUSE_LINES = 12;
/** The lines after a cause usually give its place or its values. */
const FOLLOWING = 3;

function isCause(line: string): boolean {
  const start = line.slice(0, MOST_LINE);
  return CAUSE.test(start) && !HARMLESS.test(start);
}

/** The first lines that may say why a command failed. A line too long to keep is passed over, since half a secret could not be masked. */
export function causesIn(text: string, most: number): string[] {
  if (!/error|err[!_]|fail|fatal|panic|not |cannot|no such|denied|exception|fault|[✖✗×●]/i.test(text)) return [];
  return text
    .split("\n")
    .filter((line) => line.length <= 2 * MOST_LINE && isCause(line))
    .slice(0, most);
}

export function lastLines(text: string, lines: number, chars: number): string {
  return text.trimEnd().slice(-chars).split("\n").slice(-lines).join("\n");
}

/** The end of a failed command's output, after the first lines further up that say what went wrong. */
export function causeAndEnd(output: string, lines: number, chars: number): string {
  const end = lastLines(output, lines, chars);
  const before = output.trimEnd().slice(0, -end.length).split("\n");
  const shown = new Set<number>();
  for (let at = 0; at < before.length && shown.size < MOST_CAUSE_LINES; at++) {
    if (isCause(before[at] ?? ""))
      for (let next = at; next <= at + FOLLOWING; next++) if (before[next]) shown.add(next);
  }
  const causes = [...shown].map(
    (at) => `${at > 0 && !shown.has(at - 1) ? "[...]\n" : ""}${before[at]?.slice(0, MOST_LINE)}`,
  );
  return causes.length === 0 ? end : [...causes, "[...]", end].join("\n");
}
