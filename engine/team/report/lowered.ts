import { oneLine, some } from "../../text.ts";
import { reportedUpTo } from "../briefs/rules.ts";
import type { Scope } from "../briefs/scope.ts";
import type { EventOf, RecordedEvent, TeamEvent } from "../events.ts";
import { alertLocation } from "../remote/alerts.ts";
import { isStaffed } from "../roster/names.ts";
import { roleOf } from "../roster/roles.ts";
import type { TeamState } from "../state.ts";
import { Subject } from "../subjects.ts";
import { replayTask } from "../tasks/lookup.ts";
import { TASK_BAR } from "./filing.ts";

/** One thing that made STOP easier to reach, or that it does not vouch for. */
export interface LoweredBar {
  kind: "tests" | "accepted" | "check" | "task" | "role" | "flaky" | "unverified" | "override" | "reverted" | "files";
  subject: string;
  message: string;
  /** The command that it is about, as it stood. */
  command?: string;
  /** For a reverted landing: the later task that undid it, if it was not the person. */
  undoneBy?: string;
}

type Told = LoweredBar | LoweredBar[];

const because = (reason: string | undefined): string => (reason ? ` (${oneLine(reason, 300)})` : "");

/** The latest event of a type before a record. */
function earlier<T extends "criterion.set" | "test.added" | "gate.set" | "layers.required">(
  history: readonly RecordedEvent[],
  seq: number,
  type: T,
  fits: (event: EventOf<T>) => boolean = () => true,
): EventOf<T> | undefined {
  const found = history.findLast(({ seq: at, event }) => at < seq && event.type === type && fits(event as EventOf<T>));
  return found?.event as EventOf<T> | undefined;
}

function ofClosedTask(state: TeamState, seq: number, event: EventOf<"task.closed">): LoweredBar[] {
  const { task: subject, how, title, reason, reviewedBy = [] } = event;
  const named = `${subject} (${oneLine(title, 80)})`;
  if (how === "dropped" || how === "forced")
    return [
      {
        kind: "task",
        subject,
        message: `The task ${named} was ${how === "forced" ? "closed by force" : how}${because(reason)}`,
      },
    ];
  if (event.reverts) return [];
  const { submission, accepted = [], report } = replayTask(state, subject, seq) ?? {};
  const { changes = [], lowerings = [] } = submission?.bar ?? {};
  // The removal of such a check tells all of it.
  const outdated = changes.flatMap(({ path, how: done }) => (done === "outdated" ? path : []));
  const free = changes.filter(({ needs }) => !needs).map(({ path, how: done }) => `${done} ${path}`);
  const lowered = changes.flatMap(({ path, blob, how: done, needs }): Told => {
    const { by, reason: why } = accepted.findLast((each) => each.path === path && each.blob === blob) ?? {};
    const did = done === "fewer" ? "runs fewer tests" : `${done} ${path}`;
    return needs && done !== "outdated"
      ? { kind: "accepted", subject, message: `The task ${named} ${did}, and ${by} accepted that${because(why)}` }
      : [];
  });
  return [
    ...lowered,
    ...lowerings
      .filter(({ check }) => !outdated.includes(check))
      .map(
        ({ check, why }): LoweredBar => ({
          kind: "accepted",
          subject,
          message: `With ${subject}, ${check} asks less: ${why}`,
        }),
      ),
    ...(free.length > 0
      ? [
          {
            kind: "tests",
            subject,
            message: `The task ${named} ${free.join(", ")}; the earlier versions still passed`,
          } as const,
        ]
      : []),
    ...(reviewedBy.length === 0 && !report
      ? [
          {
            kind: "task",
            subject,
            message: `The task ${named} ${how === "accepted" ? "was accepted" : "landed"} without review`,
          } as const,
        ]
      : []),
  ];
}

function ofChangedTask(
  state: TeamState,
  { seq, by }: RecordedEvent,
  { task, changes }: EventOf<"task.changed">,
): LoweredBar[] {
  const before = replayTask(state, task, seq - 1);
  return TASK_BAR.flatMap((field): Told => {
    const [was, now] = [before?.[field], changes[field]];
    if (!was || now === undefined) return [];
    const lost = [was].flat().filter((each) => ![now].flat().includes(each));
    const isLower =
      field === "reviewers" ? now < was : field === "paths" ? `${was}` !== "" && `${now}` === "" : lost.length > 0;
    if (!isLower) return [];
    const message = `${by} ${`${now || ""}` ? "changed" : "cleared"} --${field} of ${task}, which was`;
    return field === "verify"
      ? { kind: "check", subject: task, message, command: String(was) }
      : { kind: "check", subject: task, message: `${message}: ${oneLine(lost.join("; "), 300)}` };
  });
}

function ofEvent(state: TeamState, recorded: RecordedEvent, history: readonly RecordedEvent[]): Told {
  const { seq, by, event } = recorded;
  const check = (subject: string, did: string, command?: string): LoweredBar => ({
    kind: "check",
    subject,
    message: `${by} ${did}`,
    command,
  });
  switch (event.type) {
    case "criterion.set":
    case "criterion.removed": {
      const was = earlier(state.past(event.criterion), seq, "criterion.set");
      const did =
        event.type === "criterion.set"
          ? `changed ${event.criterion}${event.holds && !was?.holds ? " to --holds" : ""}`
          : `removed ${event.criterion}${because(event.reason)}`;
      return was ? check(event.criterion, `${did}, which was: ${oneLine(was.text, 200)}`, was.check) : [];
    }
    case "criterion.reopened": {
      const last = state
        .past(event.criterion)
        .findLast((each) => each.seq < seq && /checked|answered/.test(each.event.type))?.event;
      const failed =
        last?.type === "criterion.checked" ? !last.proof.passed : last?.type === "criterion.answered" && !last.passed;
      const evidence = last?.type === "criterion.checked" ? last.evidence : undefined;
      return failed
        ? check(event.criterion, `set aside a failure of ${event.criterion}${because(event.reason)}`, evidence)
        : [];
    }
    case "test.removed":
      return check(
        event.test,
        `removed ${event.test}${because(event.reason)}`,
        earlier(state.past(event.test), seq, "test.added")?.command,
      );
    case "gate.set":
    case "gate.removed": {
      const was = earlier(history, seq, "gate.set", ({ gate }) => gate === event.gate)?.command;
      if (event.type === "gate.removed")
        return event.aside ? [] : check(event.gate, `removed the gate ${event.gate}${because(event.reason)}`, was);
      return was && was !== event.command ? check(event.gate, `changed the gate ${event.gate}, which was`, was) : [];
    }
    case "setup.replaced":
      return check(
        "set-up",
        `replaced the set-up${event.was.length > 0 ? ", which was" : ""}`,
        event.was.join(" && ") || undefined,
      );
    case "setup.cleared":
      return check("set-up", "cleared the steps that were added to the set-up");
    case "layers.required": {
      const was = earlier(history, seq, "layers.required", ({ area }) => area === event.area)?.layers ?? [];
      const lost = was.filter((layer) => !event.layers.includes(layer));
      return lost.length > 0
        ? check(event.area, `no longer requires ${lost.join(", ")} of ${event.area}${because(event.reason)}`)
        : [];
    }
    case "alert.dismissed":
      return check(event.alert, `dismissed the alert ${event.alert}${because(event.reason)}`);
    case "alerts.suppressed": {
      const findings = some(event.alerts.map((alert) => `${alert.rule} in ${alertLocation(alert)}`));
      return { kind: "check", subject: event.source, message: `The project has ${event.source} suppress ${findings}` };
    }
    case "task.changed":
      return ofChangedTask(state, recorded, event);
    case "task.closed":
      return ofClosedTask(state, seq, event);
    case "landing.waived":
      return {
        kind: "reverted",
        subject: event.task,
        message: `${by} waived the landing of ${event.task}${because(event.reason)}`,
      };
    case "instance.retired": {
      const role = roleOf(event.instance);
      return isStaffed(state.roster, role)
        ? []
        : { kind: "role", subject: role, message: `${by} retired ${event.instance}, so ${role} owes no test` };
    }
    case "override.recorded":
      return {
        kind: "override",
        subject: event.subject,
        message: `${by} overrode a rule on ${event.subject}${because(event.reason)}: ${oneLine(event.refused, 300)}`,
      };
    case "gate.flipped":
      return {
        kind: "flaky",
        subject: event.gate,
        message: `The gate ${event.gate} is flaky: it both failed and passed on one tree`,
      };
    case "run.recorded": {
      const subject = event.gate ?? event.criterion ?? event.test ?? event.task ?? event.run;
      const name = event.gate ? `The gate ${subject}` : `A check of ${subject}`;
      return {
        kind: "flaky",
        subject,
        message: `${name} is flaky: it both failed and passed on one tree`,
        command: event.gate ? undefined : event.command,
      };
    }
    case "check.skipped":
      return {
        kind: "unverified",
        subject: event.task,
        message: `Not verified by ${by} on ${event.task}: ${oneLine(event.text, 500)}`,
      };
    case "branch.archived": {
      const message = `The branch of ${event.task} had commits that did not land; they are at ${event.ref}`;
      const { status, mergeCommit } = replayTask(state, event.task) ?? {};
      return mergeCommit || !status ? { kind: "files", subject: event.task, message } : [];
    }
    case "files.kept":
      return {
        kind: "files",
        subject: event.task,
        message: `Git ignores ${some(event.paths)}, which ${event.task} wrote and which did not land; they are in ${event.keptAt}`,
      };
    case "brief.answered":
      return event.agreed
        ? {
            kind: "unverified",
            subject: `brief ${event.brief}`,
            message: `No criterion of brief ${event.brief} was seen to fail; you agreed${event.relayed ? ", as the CEO relayed it" : ""}`,
          }
        : [];
    default:
      return [];
  }
}

/** Whether an event is about a task, criterion or test of a brief on another branch. */
function isElsewhere({ state, settings, base }: Scope, event: TeamEvent): boolean {
  if (!state.briefs.list.some((brief) => brief.base)) return false;
  const id = ["task", "criterion", "test"].map((field) => Reflect.get(event, field)).find(Boolean);
  const first = id
    ? state.past(id).find((each) => /^(task\.added|criterion\.set|test\.added)$/.test(each.event.type))?.event
    : event;
  const number = first && (Reflect.get(first, "brief") ?? Reflect.get(first, "serves"));
  return number !== undefined && (state.briefs.list[number - 1]?.base ?? settings.Base) !== base;
}

/** Every lowered bar since the work on this base began: after the last STOP that came before its latest brief. */
export function loweredBars(scope: Scope): LoweredBar[] {
  const { state } = scope;
  const since = reportedUpTo(scope);
  const history = state.past(Subject.lowered);
  const { waiver, aside = [] } = state.gates;
  const all: LoweredBar[] = [
    ...aside.map(({ name: subject, command }): LoweredBar => {
      const message = `The gate ${subject} is set aside, as you said, since it failed before the work. Nothing has had to pass it`;
      return { kind: "check", subject, message, command };
    }),
    ...(waiver ? [{ kind: "check", subject: "gates", message: `There is no gate${because(waiver)}` } as const] : []),
    ...history.flatMap((recorded) =>
      recorded.seq > since && !isElsewhere(scope, recorded.event) ? ofEvent(state, recorded, history) : [],
    ),
  ];
  return [...new Map(all.map((each) => [`${each.message}\0${each.command}`, each])).values()];
}
