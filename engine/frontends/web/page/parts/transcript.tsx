import { useLayoutEffect, useMemo, useRef, useState } from "preact/hooks";
import { withLocalTimes } from "../../../../local-time.ts";
import { printable } from "../../../../text.ts";
import { bytes } from "../format.ts";
import { TranscriptWindow } from "../transcript-window.ts";
import { Empty, ProblemNotice, Section } from "./layout.tsx";

const POLL_MS = 300;
/** This near to either end of what is held, more is read. */
const MARGIN_PX = 600;

/** A run's heading, a command, what a command printed, a remark of the host's, or else the agent's words. */
const KINDS: Record<string, string> = { "==": "run-heading", "$ ": "ran", "  ": "printed" };

function Piece({ from, text }: { from: number; text: string }) {
  const blocks = useMemo(() => {
    const found: { kind: string; text: string }[] = [];
    for (const line of withLocalTimes(printable(text))
      .split("\n")
      .slice(0, text.endsWith("\n") ? -1 : undefined)) {
      const kind = KINDS[line.slice(0, 2)] ?? (line.startsWith("(") ? "muted" : "said");
      const last = found.at(-1);
      if (last?.kind === kind) last.text += `\n${line}`;
      else found.push({ kind, text: line });
    }
    return found.map((block, at) => (
      <div key={at} class={block.kind}>
        {block.text}
      </div>
    ));
  }, [text]);
  return <div data-from={from}>{blocks}</div>;
}

export function Transcript({ lane, run, none }: { lane: string; run?: string; none: string }) {
  const box = useRef<HTMLDivElement>(null);
  const [, redraw] = useState({});
  // Where a piece that is on the screen stood before pieces were added or dropped above it.
  const anchor = useRef<{ piece: HTMLElement; top: number }>(undefined);
  const log = useMemo(
    () =>
      new TranscriptWindow(lane, () => {
        const { children = [], scrollTop = 0 } = box.current ?? {};
        const piece = ([...children] as HTMLElement[]).findLast(({ offsetTop }) => offsetTop <= scrollTop + MARGIN_PX);
        anchor.current = piece && { piece, top: piece.offsetTop };
        redraw({});
      }),
    [lane],
  );
  useLayoutEffect(() => {
    void log.open(run ? { run } : {});
    const timer = setInterval(() => document.hidden || log.poll(), POLL_MS);
    return () => clearInterval(timer);
  }, [log, run]);
  useLayoutEffect(() => {
    const { piece, top = 0 } = anchor.current ?? {};
    anchor.current = undefined;
    if (!box.current) return;
    if (log.isFollowing) box.current.scrollTop = box.current.scrollHeight;
    else if (log.takeJump()) box.current.scrollTop = 0;
    else if (piece?.isConnected && piece.offsetTop !== top) box.current.scrollTop += piece.offsetTop - top;
  });
  const onScroll = (): void => {
    const { scrollTop = 0, scrollHeight = 0, clientHeight = 0 } = box.current ?? {};
    const below = scrollHeight - scrollTop - clientHeight;
    log.scrolled({ nearTop: scrollTop < MARGIN_PX, nearEnd: below < MARGIN_PX, atEnd: below < 8 });
  };
  const aside = log.size > 0 && (
    <>
      <input
        type="range"
        aria-label="Place in the transcript"
        max={log.size}
        value={log.isFollowing ? log.size : (log.pieces[0]?.from ?? 0)}
        onChange={({ currentTarget: { value } }) => log.open(Number(value) < log.size * 0.999 ? { after: value } : {})}
      />
      <span>{bytes(log.size)}</span>
      <button type="button" class="small" aria-pressed={log.isFollowing} onClick={() => log.open({})}>
        {log.isFollowing ? "Following" : "Follow"}
      </button>
    </>
  );
  return (
    <Section title="Transcript" aside={aside}>
      <ProblemNotice problem={log.problem} />
      {log.isGone && log.size > 0 && <p class="note warn">That run is not in the log that this machine keeps.</p>}
      {log.hasRead && log.size === 0 && <Empty text={none} />}
      <div
        ref={box}
        class="transcript"
        role="log"
        aria-live="off"
        // biome-ignore lint/a11y/noNoninteractiveTabindex: a region that scrolls must take the keyboard
        tabIndex={0}
        hidden={log.size === 0}
        onScroll={onScroll}
      >
        {log.pieces.map(({ from, text }) => (
          <Piece key={from} from={from} text={text} />
        ))}
      </div>
    </Section>
  );
}
