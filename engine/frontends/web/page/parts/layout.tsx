import type { ComponentChildren } from "preact";
import { useLayoutEffect, useState } from "preact/hooks";
import type { Page } from "../../data/paging.ts";
import { number } from "../format.ts";
import { here } from "../route.ts";
import { toTopOf } from "../scroll.ts";
import type { ApiResponse, Problem } from "../server.ts";
import { Signal, useSignal } from "../signal.ts";
import { Hint } from "./text.tsx";

export type Row = [key: string | number, ...cells: ComponentChildren[]];

type Children = { children?: ComponentChildren };

export const pageTitle = new Signal("");

/** What the frame says of the whole team, which no view then repeats. */
export const teamProblem = new Signal<Problem | undefined>(undefined);

export function Heading({ title, about, children }: { title: string; about?: ComponentChildren } & Children) {
  useLayoutEffect(() => pageTitle.set(title), [title]);
  return (
    <header class="heading">
      <div>
        <h1>{title}</h1>
        {about && <p class="muted">{about}</p>}
      </div>
      {children && <div class="row">{children}</div>}
    </header>
  );
}

export function Section(props: { title: string; aside?: ComponentChildren; urgent?: boolean } & Children) {
  return (
    <section class={props.urgent ? "section urgent" : "section"} aria-label={props.title}>
      <header>
        <h2>{props.title}</h2>
        <div class="row muted">{props.aside}</div>
      </header>
      {props.children}
    </section>
  );
}

/** An empty state: what is missing, and a hint on how to add it. */
export function Empty({ text, hint }: { text: string; hint?: string }) {
  return (
    <p class="empty">
      <strong>{text}</strong> {hint && <Hint text={hint} />}
    </p>
  );
}

export function ProblemNotice({ problem }: { problem?: Problem }) {
  return problem ? (
    <div class="trouble" role="alert">
      <strong>{problem.message}</strong> <Hint text={problem.hint ?? ""} />
      {problem.detail && <pre>{problem.detail}</pre>}
    </div>
  ) : null;
}

export function Loaded<T>({ from, children }: { from: ApiResponse<T>; children: (data: T) => ComponentChildren }) {
  const said = useSignal(teamProblem);
  if (from.problem) return from.problem.message === said?.message ? null : <ProblemNotice problem={from.problem} />;
  return from.data === undefined ? <p class="empty loading">Loading…</p> : children(from.data);
}

/** Marks before a heading: `>` for numbers, `*` for the column that takes the room, `?` for one that a phone leaves out. */
export function Table({ head, rows }: { head: string[]; rows: Row[] }) {
  const classes = head.map((name) =>
    `${name.includes(">") ? "figure" : ""} ${name.includes("?") ? "optional" : ""} ${name.includes("*") ? "wide" : ""}`.trim(),
  );
  return (
    <div class="scroll">
      <table>
        <thead>
          <tr>
            {head.map((name, at) => (
              <th key={name} scope="col" class={classes[at]}>
                {name.replace(/^[>?*]+/, "")}
              </th>
            ))}
          </tr>
        </thead>
        <tbody>
          {rows.map(([key, ...cells]) => (
            <tr key={key}>
              {cells.map((cell, at) => (
                <td key={head[at]} class={classes[at]}>
                  {cell}
                </td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
    </div>
  );
}

export function Pager({
  of: { page, pages, total, isPartial },
  by = "page",
}: {
  of: Page<unknown> & { isPartial?: boolean };
  by?: string;
}) {
  if (pages < 2) return null;
  const link = (to: number, label: string) => (
    <a href={here({ [by]: String(to) })} onClick={(event) => toTopOf(event.currentTarget)}>
      {label}
    </a>
  );
  return (
    <nav class="pager" aria-label="Pages">
      <span class="muted">
        Page {number(page)}
        {!isPartial && ` of ${number(pages)} · ${number(total)} in all`}
      </span>
      {page > 1 && link(page - 1, "Previous")}
      {page < pages && link(page + 1, "Next")}
    </nav>
  );
}

export type Choice = [value: string, label: string];

/** A row of links, of which one is chosen. */
export function Choices({ by, chosen, among }: { by: string; chosen: string; among: Choice[] }) {
  return (
    <div class="choices">
      {among.map(([value, label]) => (
        <a key={value} href={here({ [by]: value, page: undefined })} aria-current={value === chosen}>
          {label}
        </a>
      ))}
    </div>
  );
}

export function Figures({ of }: { of: { label: string; value: string; link?: string }[] }) {
  return (
    <div class="figures">
      {of.map(({ label, value, link }) => {
        const Tag = link ? "a" : "div";
        return (
          <Tag key={label} href={link}>
            <span class="muted">{label}</span>
            <strong>{value}</strong>
          </Tag>
        );
      })}
    </div>
  );
}

/** Its content is made, and so read from the server, only once it is open. */
export function Fold(props: { open?: boolean; summary: ComponentChildren; children: ComponentChildren }) {
  const [open, setOpen] = useState(props.open ?? false);
  return (
    <details open={open} onToggle={(event) => setOpen(event.currentTarget.open)}>
      <summary>{props.summary}</summary>
      {open && props.children}
    </details>
  );
}

/** A fact that is not there is left out. */
export function Facts({ of }: { of: Record<string, ComponentChildren> }) {
  return (
    <dl class="facts">
      {Object.entries(of).map(([name, value]) =>
        value ? (
          <div key={name}>
            <dt>{name}</dt>
            <dd>{value}</dd>
          </div>
        ) : null,
      )}
    </dl>
  );
}
