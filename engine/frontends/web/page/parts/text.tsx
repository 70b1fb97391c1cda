import type { ComponentChildren } from "preact";
import { localTime } from "../../../../local-time.ts";
import { duration } from "../../../../team/lanes/usage.ts";
import { USER } from "../../../../team/person/state.ts";
import { ROLE_NAMES, roleOf } from "../../../../team/roster/roles.ts";
import { printable, short } from "../../../../text.ts";
import { announce } from "../notice.ts";
import { href } from "../route.ts";
import { Signal, useSignal } from "../signal.ts";

const TONES = {
  good: "done passed pass ok success green intact stop approved verified finished merged",
  bad: "failed fail failure error red lost blocked blocker major broken missing escalated timeout red-line",
  warn: "stale passed-before wait warn warning yellow review stopped minor paused changes plan-waits rate-limited unavailable",
  busy: "running doing selfcheck continue open planning working",
};

/** A word that is not known here, as a panel's status may be, stays grey. */
export function toneOf(word: string): string {
  return (
    Object.entries(TONES).find(([, words]) => words.split(" ").includes(word.toLowerCase().replace(" ", "-")))?.[0] ??
    "quiet"
  );
}

export function Status({ is, children }: { is: string; children?: ComponentChildren }) {
  return <span class={`status ${toneOf(is)}`}>{children ?? is}</span>;
}

export function TaskLink({ id, title }: { id: string; title?: string }) {
  return (
    <a class="task-link" href={href("task", { id })} title={title}>
      <span class="id">{id}</span>
      {title && (
        <>
          {" "}
          <bdi>{title}</bdi>
        </>
      )}
    </a>
  );
}

/** Ends a phrase with, say, " on T-0007", where there is a task. */
export function TaskMention({ word, task }: { word: string; task?: string }) {
  return task ? (
    <>
      {` ${word} `}
      <TaskLink id={task} />
    </>
  ) : null;
}

/** A lane's name opens its transcript. Any other name, such as the engine's, stays text. */
export function LaneLink({ name, run }: { name?: string; run?: string }) {
  if (!name || !ROLE_NAMES.includes(roleOf(name))) return <>{name === USER ? "you" : name}</>;
  return <a href={href("lane", { id: name, run })}>{name}</a>;
}

const NAMED = new RegExp(`(?<![\\w/-])([TR]-\\d{4,9}|(?:${ROLE_NAMES.join("|")})-\\d+)(?![\\w/-])`);
const VIEW_OF: Record<string, string> = { T: "task", R: "run" };

/** Recorded text, with its line breaks, and with each task, run and lane as a link. */
export function Prose({ text }: { text: string }) {
  const parts = printable(text).split(NAMED);
  return (
    <span class="prose">
      {parts.map((part, at) =>
        at % 2 === 1 ? <a href={href(VIEW_OF[part.charAt(0)] ?? "lane", { id: part })}>{part}</a> : part,
      )}
    </span>
  );
}

/** The engine's hints mark commands with backticks. */
export function Hint({ text }: { text: string }) {
  return <>{text.split("`").map((part, at) => (at % 2 === 1 ? <code>{part}</code> : part))}</>;
}

export function Command({ text }: { text: string }) {
  const copy = () => navigator.clipboard.writeText(text).then(() => announce("Copied."));
  return (
    <button type="button" class="command" title={`Copy: ${text}`} onClick={copy}>
      {text}
    </button>
  );
}

export function Hash({ of }: { of: string }) {
  return <code title={of}>{short(of)}</code>;
}

const now = new Signal(Date.now());
setInterval(() => now.set(Date.now()), 1000);

export function Age({ of, ago = false }: { of: string; ago?: boolean }) {
  const ms = Math.max(0, useSignal(now) - Date.parse(of));
  if (Number.isNaN(ms)) return <>{of}</>;
  return (
    <time dateTime={of} title={localTime(of)}>
      {ms > 2 * 86_400_000 ? `${Math.round(ms / 86_400_000)} d` : duration(ms)}
      {ago && " ago"}
    </time>
  );
}
