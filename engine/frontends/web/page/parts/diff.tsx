import type { ComponentChildren } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { count, printable } from "../../../../text.ts";
import type { View } from "../../data/catalog.ts";
import type { Query } from "../../data/paging.ts";
import { number } from "../format.ts";
import { here } from "../route.ts";
import { useView } from "../server.ts";
import { type Reviewed, SendComments } from "./comments.tsx";
import { Empty, Fold, Loaded, Section } from "./layout.tsx";
import { Patch } from "./patch.tsx";
import { Hash } from "./text.tsx";

type Data = View<"diff">;

/** A larger change starts folded. */
const LINES_OPEN = 400;
const LINE_PX = 20;
const FILES_UNFILTERED = 12;
/** A file that is only scrolled past is not read. */
const DWELL_MS = 60;

/** Draws its content only near the screen, and elsewhere keeps its room, so that hundreds of files cost as much as a few. */
function WhenNear({ guess, children }: { guess: number; children(height: number): ComponentChildren }) {
  const box = useRef<HTMLDivElement>(null);
  const [{ isNear, height }, setSeen] = useState({ isNear: false, height: guess });
  useLayoutEffect(() => {
    let timer: ReturnType<typeof setTimeout> | undefined;
    const observer = new IntersectionObserver(
      (entries) => {
        const { isIntersecting: isNear = false } = entries.at(-1) ?? {};
        clearTimeout(timer);
        const update = () =>
          setSeen((last) => (last.isNear === isNear ? last : { isNear, height: box.current?.offsetHeight ?? guess }));
        if (isNear) timer = setTimeout(update, DWELL_MS);
        else update();
      },
      { rootMargin: "1200px 0px" },
    );
    if (box.current) observer.observe(box.current);
    return () => {
      observer.disconnect();
      clearTimeout(timer);
    };
  }, []);
  return (
    <div ref={box} style={isNear ? undefined : { height: `${height}px` }}>
      {isNear && children(height)}
    </div>
  );
}

function Files({ title, files, ranges, of }: Pick<Data, "files" | "ranges"> & { title?: string; of?: Reviewed }) {
  if (files.length === 0) return null;
  return (
    <section class="files" aria-label={title ?? "Files"}>
      {title && <h3>{title}</h3>}
      {files.map(({ path, was, kind, added, removed, range, flag }) => {
        const { from = "", to = "" } = ranges[range] ?? {};
        const summary = (
          <>
            <code class="wraps">{printable(was ? `${was} → ${path}` : path)}</code>
            {flag ? <span class="status warn">{flag}</span> : kind !== "changed" && <span class="muted">{kind}</span>}
            <span class="good">+{added}</span>
            <span class="bad">−{removed}</span>
          </>
        );
        return (
          <Fold key={`${ranges.length > 1 && range} ${path}`} open={added + removed <= LINES_OPEN} summary={summary}>
            <WhenNear guess={LINE_PX * Math.min(LINES_OPEN, added + removed + (kind === "changed" ? 6 : 0))}>
              {(height) => <Patch key={from + to} from={from} to={to} path={path} was={was} of={of} height={height} />}
            </WhenNear>
          </Fold>
        );
      })}
    </section>
  );
}

function Rounds({ rounds, query: { round, since } }: Pick<Data, "rounds"> & { query: Query }) {
  const link = (label: string, to: Query) => (
    <a
      key={label}
      href={here({ round: to.round, since: to.since })}
      aria-current={to.round === round && to.since === since}
    >
      {label}
    </a>
  );
  return (
    <div class="choices">
      {link("Latest", {})}
      {rounds.map(({ number, isComparable }) => [
        link(`Round ${number}`, { round: String(number) }),
        isComparable && link(`${number - 1} → ${number}`, { round: String(number), since: "1" }),
      ])}
    </div>
  );
}

/** `outcome` says what sending comments will do. Without one, none can be sent. */
export function Diff({ of, query, outcome }: { of: Reviewed; query: Query; outcome?: string }) {
  const answer = useView(
    "diff",
    "task" in of ? { id: of.task, round: query.round, since: query.since } : { brief: String(of.brief) },
  );
  const [filter, setFilter] = useState("");
  const { data } = answer;
  const [only, another] = data?.ranges ?? [];
  const aside = data && (
    <>
      {data.rounds.length > 0 && <Rounds rounds={data.rounds} query={query} />}
      {data.total > FILES_UNFILTERED && (
        <input
          type="search"
          aria-label="Filter the files"
          placeholder="Filter the files"
          onInput={(event) => setFilter(event.currentTarget.value.toLowerCase())}
        />
      )}
      {only && (
        <span>
          {count(data.total, "file")}, +{number(data.added)} −{number(data.removed)}
          {!another && (
            <>
              {" "}
              at <Hash of={only.to} />
            </>
          )}
        </span>
      )}
    </>
  );
  return (
    <Section title="Diff" aside={aside}>
      <Loaded from={answer}>
        {({ files, ranges, total, lowerings }) => {
          const shown = files.filter(({ path, was = "" }) => `${was}\n${path}`.toLowerCase().includes(filter));
          const tests = shown.filter(({ isTest }) => isTest);
          const shared = { ranges, of: outcome ? of : undefined };
          return (
            <>
              {total === 0 && (
                <Empty
                  text="No committed change to show."
                  hint={ranges.length === 0 ? "There is none yet, or this clone lacks its commits." : undefined}
                />
              )}
              {lowerings.map((why) => (
                <p key={why} class="trouble">
                  It lowers the bar. {why}
                </p>
              ))}
              <Files {...shared} title="Changes to tests" files={tests} />
              <Files
                {...shared}
                title={tests.length > 0 ? "Other changes" : undefined}
                files={shown.filter(({ isTest }) => !isTest)}
              />
              {total > files.length && (
                <Empty text={`${count(total - files.length, "more file")}.`} hint="`git diff` has them." />
              )}
              {outcome && total > 0 && <SendComments of={of} outcome={outcome} />}
            </>
          );
        }}
      </Loaded>
    </Section>
  );
}
