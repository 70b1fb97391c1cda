import { SCHEDULES_FOLDER, type ScheduleList, schedulesOnBase } from "../automation/schedules/base.ts";
import { nextTime } from "../automation/schedules/definition.ts";
import { problemLine } from "../automation/workflows/problems.ts";
import { cannotAnswer, Exit } from "../failure.ts";
import type { Session } from "../project/session.ts";
import { isSupervised } from "../project/supervision.ts";
import { countedFrom, isEnabled } from "../team/schedules/rules.ts";
import { requireRight } from "../team/turn.ts";
import { commandLine, indent, lines, oneLine, table } from "../text.ts";
import { command, f } from "./core/command.ts";
import { listCommand } from "./parts/list.ts";

type ListedSchedule = ScheduleList["schedules"][number];

function withStatus({ state }: Session, schedule: ListedSchedule) {
  const enabled = isEnabled(state, schedule);
  const next = enabled ? nextTime(schedule, countedFrom(state, schedule) ?? Date.now()) : undefined;
  const { last } = state.schedules.find(({ name }) => name === schedule.name) ?? {};
  return { ...schedule, enabled, next: next === undefined ? undefined : new Date(next).toISOString(), last };
}

async function findSchedule(session: Session, name: string): Promise<ListedSchedule> {
  const { schedules, errors } = await schedulesOnBase(session);
  const found = schedules.find((each) => each.name === name);
  if (found) return found;
  throw cannotAnswer(
    "unknown-schedule",
    `${session.base.name} holds no valid schedule named ${oneLine(name, 80)}.`,
    `Commit it under ${SCHEDULES_FOLDER}/ on the base; \`teamwork cron list\` shows those that are there.`,
  ).with({ detail: lines(errors.map(problemLine)) || undefined });
}

async function overview(session: Session, name?: string) {
  const { schedules, errors } = await schedulesOnBase(session);
  const shown = name === undefined ? schedules : [await findSchedule(session, name)];
  return {
    schedules: shown.map((each) => withStatus(session, each)),
    errors,
    supervised: isSupervised(session.team.paths),
  };
}

type ScheduleOverview = Awaited<ReturnType<typeof overview>>;

function overviewText(
  { schedules, errors }: ScheduleOverview,
  cells: (each: ScheduleOverview["schedules"][number]) => string[],
): string {
  return (
    lines(
      table(schedules.map((each) => [each.name, each.enabled ? "enabled" : "disabled", ...cells(each)])),
      errors.map(problemLine),
    ) || `No schedules. Only those committed under ${SCHEDULES_FOLDER}/ on the base count.`
  );
}

listCommand("schedules", {
  name: "cron list",
  summary: "List the schedules on the base, and every error in their files",
  access: { effect: "reads", who: "anyone", from: "box" },
  run: (_, session) => overview(session),
  text: (result) =>
    overviewText(result, ({ schedule, target, command: run }) => [oneLine(schedule), target, commandLine(run, 80)]),
});

const minute = (time: string): string => `${time.slice(0, 16)}Z`;

command({
  name: "cron status",
  summary: "Show how each schedule last came out, and when it is next due",
  access: { effect: "reads", who: "anyone", from: "box" },
  args: ["name"],
  input: () => ({ name: f.optional(f.title("only this schedule")) }),
  run: ({ name }, session) => overview(session, name),
  text: (result) =>
    lines(
      overviewText(result, ({ next, last }) => [
        `next ${next ? minute(next) : "-"}`,
        last
          ? `last ${minute(last.at)}: ${oneLine(last.error ?? `exit ${last.exitCode} (${last.run})`, 120)}`
          : "never run",
      ]),
      !result.supervised &&
        result.schedules.length > 0 &&
        "No supervisor is running; `teamwork pulse --every 1m` also runs them.",
    ),
});

const named = () => ({ name: f.title("the schedule") });

command({
  name: "cron run",
  summary: "Run a schedule now, enabled or not, and deliver its message; exits 1 where its command fails",
  access: { effect: "runs", who: "anyone", from: "box" },
  args: ["name"],
  input: named,
  async run({ name }, session) {
    const schedule = await findSchedule(session, name);
    return { name, ...(await (await import("../automation/schedules/run.ts")).runSchedule(session, schedule)) };
  },
  exit: ({ error, exitCode }) => (error === undefined && exitCode === 0 ? Exit.yes : Exit.no),
  text: ({ name, run: id, exitCode, delivered, message, error }) =>
    lines(
      id && `${name} gave exit ${exitCode} (${id}).`,
      error,
      message === undefined
        ? "Its condition did not hold, so nothing was sent."
        : [`Sent to ${delivered.join(", ")}:`, indent(message)],
    ),
});

function declareSwitch(verb: "enable" | "disable"): void {
  const enabled = verb === "enable";
  command({
    name: `cron ${verb}`,
    summary: `${enabled ? "Let a schedule run" : "Stop a schedule from running"}, whatever its file says`,
    access: { effect: "changes", who: "person", from: "mcp" },
    args: ["name"],
    input: named,
    async run({ name }, session) {
      const schedule = await findSchedule(session, name);
      await session.commit((turn) => {
        requireRight(turn, "dispatch", `${verb} a schedule`);
        return isEnabled(turn.state, schedule) === enabled ? [] : [{ type: "schedule.switched", key: name, enabled }];
      });
      return { schedule: withStatus(session, schedule) };
    },
    text: ({ schedule }) => `${schedule.name} is ${verb}d.`,
  });
}

declareSwitch("enable");

declareSwitch("disable");
