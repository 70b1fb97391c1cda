import { spawnSync } from "node:child_process";

/** A whole process to time. Its arguments may change from one round to the next. */
export interface Subject {
  program: string;
  args(round: number): string[];
  cwd: string;
  /** The exit code that means it did its work. */
  exit?: number;
  /** Untimed work before each round. */
  before?(round: number): void;
}

/** NODE_EXTRA_CA_CERTS adds tens of milliseconds to every Node start, and a caller's identity would change the commands. */
export const ENV = Object.fromEntries(
  Object.entries(process.env).filter(([name]) => !/^(NODE_|TEAMWORK_|CLAUDE|CODEX_)/.test(name)),
);

export function run(
  program: string,
  args: readonly string[],
  cwd: string,
  exit = 0,
): { stdout: string; stderr: string } {
  const result = spawnSync(program, args, {
    cwd,
    env: ENV,
    encoding: "utf8",
    maxBuffer: 1 << 30,
    stdio: ["ignore", "pipe", "pipe"],
  });
  if (result.status === exit) return result;
  throw new Error(
    `${program} ${args.join(" ")} exited ${result.status}: ${result.error ?? ""}${result.stderr}${result.stdout?.slice(0, 500)}`,
  );
}

export function quantile(values: readonly number[], share: number): number {
  return values.toSorted((a, b) => a - b)[Math.min(values.length - 1, Math.floor(values.length * share))] ?? Number.NaN;
}

/** Median milliseconds of each subject. They take turns, so that a busy moment falls on all alike; the first round warms up. */
export function race(subjects: readonly Subject[], rounds: number): number[] {
  const times = subjects.map((): number[] => []);
  for (let round = 0; round <= rounds; round++) {
    for (const [at, subject] of subjects.entries()) {
      subject.before?.(round);
      const started = performance.now();
      run(subject.program, subject.args(round), subject.cwd, subject.exit);
      if (round > 0) times[at]?.push(performance.now() - started);
    }
  }
  return times.map((each) => quantile(each, 0.5));
}

/** Peak resident memory of a Node subject, in MiB. */
export function peakMemory(subject: Subject, round: number): number {
  const report = 'data:text/javascript,process.on("exit",()=>console.error("rss",process.resourceUsage().maxRSS))';
  subject.before?.(round);
  const { stderr } = run(subject.program, ["--import", report, ...subject.args(round)], subject.cwd, subject.exit);
  return Number(/rss (\d+)/.exec(stderr)?.[1]) / 1024;
}

export const BARE_NODE: Subject = { program: process.execPath, args: () => ["-e", "0"], cwd: "." };

export function printTable(
  title: string,
  header: readonly string[],
  rows: readonly (readonly (string | number)[])[],
): void {
  console.log(`\n### ${title}\n`);
  for (const cells of [header, header.map(() => "---"), ...rows]) console.log(`| ${cells.join(" | ")} |`);
}

export const ms = (value: number): string => `${Math.round(value).toLocaleString("en")} ms`;
export const precise = (value: number): string => `${value.toFixed(1)} ms`;
export const times = (value: number): string => `${value.toFixed(value < 2 ? 2 : 1)}x`;
