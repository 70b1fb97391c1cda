import type { ComponentChildren } from "preact";
import { useLayoutEffect } from "preact/hooks";
import type { Page } from "../../data/paging.ts";
import { number } from "../format.ts";
import { here } from "../route.ts";
import type { ApiResponse, Problem } from "../server.ts";
import { Hint } from "./text.tsx";

export type Row = [key: string | number, ...cells: ComponentChildren[]];

type Children = { children?: ComponentChildren };

export function Heading({ title, about, children }: { title: string; about?: ComponentChildren } & Children) {
  useLayoutEffect(() => {
    document.title = `${title} · teamwork`;
  }, [title]);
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
    <p class="trouble" role="alert">
      <strong>{problem.message}</strong> <Hint text={problem.hint} />
    </p>
  ) : null;
}

export function Loaded<T>({ from, children }: { from: ApiResponse<T>; children: (data: T) => ComponentChildren }) {
  if (from.problem) return <ProblemNotice problem={from.problem} />;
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

export function Pager({ of: { page, pages, total }, by = "page" }: { of: Page<unknown>; by?: string }) {
  if (pages < 2) return null;
  return (
    <nav class="pager" aria-label="Pages">
      <span class="muted">
        Page {number(page)} of {number(pages)} · {number(total)} in all
      </span>
      {page > 1 && <a href={here({ [by]: String(page - 1) })}>Previous</a>}
      {page < pages && <a href={here({ [by]: String(page + 1) })}>Next</a>}
    </nav>
  );
}

export type Choice = [value: string, label: string];

/** A row of links, of which one is chosen. */
export function Choices({ by, chosen, among }: { by: string; chosen: string; among: Choice[] }) {
  return (
    <div class="choices">
      {among.map(([value, label]) => (
        <a key={value} href={here({ [by]: value })} aria-current={value === chosen}>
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
