import { Fragment } from "preact";
import { useState } from "preact/hooks";
import { count } from "../../../../text.ts";
import type { PatchRow } from "../../data/patch.ts";
import { useView } from "../server.ts";
import { CommentBox, placeKey, type Reviewed, useComments } from "./comments.tsx";
import { Empty, ProblemNotice } from "./layout.tsx";

interface PatchTerms {
  from: string;
  to: string;
  path: string;
  /** Its name before it moved. */
  was?: string;
  /** Without it, no line takes a comment. */
  of?: Reviewed;
  /** The room that it takes until it has been read. */
  height: number;
}

const NOBODY = { task: "" };

function Lines({ rows, to: commit, path, of, onWhole }: PatchTerms & { rows: PatchRow[]; onWhole(): void }) {
  const { all, put } = useComments(of ?? NOBODY);
  return rows.map((row, at) => {
    if ("skipped" in row)
      return (
        <button key={`skipped ${at}`} type="button" class="skipped" onClick={onWhole}>
          {count(row.skipped, "line")} unchanged
        </button>
      );
    const place = { commit, path, line: row.new ?? row.old ?? 0, isRemoved: row.new === undefined };
    const comment = all[placeKey(place)];
    const open = (event: Event): void => {
      const line = (event.currentTarget as Element).parentElement;
      if (!comment) put({ ...place, code: row.tokens.map(([text]) => text).join(""), text: "" });
      requestAnimationFrame(() => line?.nextElementSibling?.querySelector("textarea")?.focus());
    };
    const [kind, sign] = place.isRemoved ? ["removed", "−"] : row.old === undefined ? ["added", "+"] : ["", ""];
    return (
      <Fragment key={`${row.old} ${row.new}`}>
        <div class={`line ${kind}`}>
          <button
            type="button"
            disabled={!of}
            aria-label={`Comment on ${kind || "unchanged"} line ${place.line}`}
            onClick={open}
          >
            <span class="optional">{row.old}</span>
            <span>{row.new ?? <span class="phone-only">{row.old}</span>}</span>
            <span>{sign}</span>
          </button>
          <code>
            {row.tokens.map(([text, word]) => (word ? <span class={`word-${word}`}>{text}</span> : text))}
            {row.cut && <span class="muted">… {count(row.cut, "more character")}</span>}
          </code>
        </div>
        {comment && of && <CommentBox comment={comment} of={of} />}
      </Fragment>
    );
  });
}

function PatchPage(props: PatchTerms & { page: number; whole: boolean; onWhole(): void }) {
  const { from, to, path, was, page, whole, height } = props;
  const [isExtended, extend] = useState(false);
  const { data, problem } = useView(
    "patch",
    { from, to, path, was, page: String(page), whole: whole ? "1" : undefined },
    { fixed: true },
  );
  if (!data) return problem ? <ProblemNotice problem={problem} /> : <div style={{ height: `${height}px` }} />;
  return (
    <>
      {page === 1 && data.note && <p class="note warn">{data.note}</p>}
      {data.total === 0 && !data.note && (
        <Empty text="No lines to show." hint="The file is empty, binary or over 1 MiB." />
      )}
      <Lines {...props} rows={data.rows} />
      {data.page < data.pages &&
        (isExtended ? (
          <PatchPage {...props} page={page + 1} height={20} />
        ) : (
          <button type="button" class="skipped" onClick={() => extend(true)}>
            Show more of this file
          </button>
        ))}
    </>
  );
}

export function Patch(props: PatchTerms) {
  const [whole, setWhole] = useState(false);
  return (
    <div class="patch">
      <PatchPage {...props} page={1} whole={whole} onWhole={() => setWhole(true)} />
    </div>
  );
}
