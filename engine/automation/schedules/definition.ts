import { Cron } from "croner";
import * as z from "zod/mini";
import { errorMessage } from "../../failure.ts";
import { readYaml, type YamlProblem } from "../../system/files/yaml.ts";
import { namesRole } from "../../team/roster/roles.ts";
import type { WorkflowFault } from "../../team/workflows/check.ts";
import { namesIn } from "../../team/workflows/templates.ts";
import { problemsOf, shapeFaults } from "../workflows/problems.ts";
import { command, NAME, text } from "../workflows/schema.ts";
import { evaluate } from "./condition.ts";

export const STARTUP = "@startup";
export const EVERYONE = ["all", "everyone"];
const CRONTAB_LINE = /^([\d*][\d*/,-]*(?:[ \t]+[\w*/,-]+){4}|@[a-z]+)[ \t]+\S/m;
const MESSAGE_NAMES = ["output", "exitCode", "name"];

const duration = z.pipe(
  z.pipe(
    z.union([z.string(), z.number(), z.null()]),
    z.transform((given) => secondsIn(String(given)) ?? given),
  ),
  z.number("expected seconds, or a time such as 90s or 5m").check(z.positive()),
);

/** Unlike a workflow's, it names no file, and so may hold spaces. */
const name = z.string().check(
  z.trim(),
  z.refine(
    (given) => NAME.test(given.replaceAll(" ", "_")),
    "expected up to 64 letters, digits, spaces, dots, hyphens and underscores",
  ),
);

const shape = z.strictObject({
  name,
  description: z.optional(z.string()),
  schedule: text,
  timezone: z._default(z.string(), "UTC"),
  command,
  message: z.optional(text),
  condition: z.optional(text),
  target: z._default(z.string().check(z.toLowerCase()), "ceo"),
  timeout: z.optional(duration),
  enabled: z._default(z.boolean(), true),
});

export type Schedule = z.infer<typeof shape>;

/** The first of its times after a moment, in milliseconds. */
export function nextTime(
  { schedule, timezone }: Pick<Schedule, "schedule" | "timezone">,
  after: number,
): number | undefined {
  if (schedule === STARTUP) return undefined;
  return new Cron(schedule, { timezone }).nextRun(new Date(after))?.getTime();
}

export function readSchedule(source: string): { schedule?: Schedule; problems: YamlProblem[] } {
  if (/[\0\ufffd]/.test(source)) return { problems: [{ line: 1, message: "it is not UTF-8 text" }] };
  const yaml = readYaml(source, ["timeout"]);
  const crontab = typeof yaml.value !== "object" && CRONTAB_LINE.exec(source);
  if (crontab) {
    const message = `this is a line of a crontab: write name:, command: and, in quotes, schedule: "${crontab[1]}"`;
    return { problems: [{ line: source.slice(0, crontab.index).split("\n").length, message }] };
  }
  if (yaml.problems.length > 0) return { problems: yaml.problems };
  const { data, error } = shape.safeParse(yaml.value, { reportInput: true });
  const problems = problemsOf(yaml, data ? faultsIn(data) : shapeFaults(error?.issues));
  return { schedule: problems.length === 0 ? data : undefined, problems };
}

function faultsIn(schedule: Schedule): WorkflowFault[] {
  const { condition, message = "", target } = schedule;
  const verdict = condition === undefined || evaluate(condition, { exitCode: 0, output: "" });
  const unknown = namesIn(message).find((each) => !MESSAGE_NAMES.includes(each));
  const reasons = {
    ...(isTimeZone(schedule.timezone)
      ? { schedule: timeProblem(schedule) }
      : { timezone: `${schedule.timezone} is not a time zone such as Europe/Oslo` }),
    condition: typeof verdict === "string" && verdict,
    message: unknown !== undefined && `\${${unknown}} is unknown; use ${MESSAGE_NAMES.join(", ")}`,
    target: !EVERYONE.includes(target) && !namesRole(target) && `${target} is not a role or an instance`,
  };
  return Object.entries(reasons).flatMap(([key, why]) => (why ? { path: [key], message: `${key}: ${why}` } : []));
}

function isTimeZone(timeZone: string): boolean {
  try {
    return Boolean(new Intl.DateTimeFormat("en", { timeZone }));
  } catch {
    return false;
  }
}

function timeProblem(schedule: Schedule): string | false {
  if (schedule.schedule === "@reboot") return `write ${STARTUP}`;
  try {
    return schedule.schedule !== STARTUP && nextTime(schedule, Date.now()) === undefined && "that time never comes";
  } catch (error) {
    return errorMessage(error).replace(/^Cron\w+: |\.$/g, "");
  }
}

const UNITS: Record<string, number> = { "": 1, s: 1, m: 60, h: 3600, d: 86_400 };

/** Reads `90`, `90s`, `5m`, `2h` or `1d`. */
export function secondsIn(typed: string): number | undefined {
  const [, amount, unit = ""] = /^(\d+(?:\.\d+)?) ?([smhd]?)$/.exec(typed.trim().toLowerCase()) ?? [];
  return amount === undefined ? undefined : Number(amount) * (UNITS[unit] ?? 1);
}
