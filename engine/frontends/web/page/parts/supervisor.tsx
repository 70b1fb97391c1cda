import { duration } from "../../../../team/lanes/usage.ts";
import type { View } from "../../data/catalog.ts";
import { compact, dollars, number } from "../format.ts";
import { href } from "../route.ts";
import { ActionButton } from "./actions.tsx";
import { Opens } from "./forms.tsx";
import { Section } from "./layout.tsx";
import { StartTeam } from "./new-brief.tsx";
import { Age, Hint, Status } from "./text.tsx";

type Supervision = View<"overview">["supervisor"];

const MEASURES = [
  ["usd", "Cost", dollars],
  ["hours", "Time", (hours: number) => duration(hours * 3_600_000)],
  ["runs", "Runs", number],
  ["tokens", "Tokens", compact],
] as const;

export function CapMeters({ caps }: Pick<Supervision, "caps">) {
  if (!caps) return null;
  return (
    <div class="meters">
      {MEASURES.map(([name, label, show]) => {
        const { used, cap } = caps[name];
        return (
          <div key={name}>
            <span class="muted">{label}</span>{" "}
            <span>
              {used !== null ? <strong>{show(used)}</strong> : caps.runs.used === 0 ? "none" : "unknown"} of {show(cap)}
            </span>
            <meter aria-label={`${label}, against its cap`} value={used ?? 0} max={cap} high={0.8 * cap} optimum={0} />
          </div>
        );
      })}
    </div>
  );
}

export function SupervisorBar({ running, paused, isShared, ended, hasDied, caps }: Supervision) {
  const standing = paused ? "paused" : running ? "running" : "stopped";
  const controls = (
    <>
      <Status is={standing} />
      {(running || ended || hasDied) && <a href={href("lane", { id: "supervisor" })}>Log</a>}
      {!paused && (running || isShared) && (
        <ActionButton command="down" input={{ pause: true }}>
          Pause the team
        </ActionButton>
      )}
      {paused && running && (
        <ActionButton command="up" input={{}} class="primary">
          Resume the team
        </ActionButton>
      )}
      {running ? (
        <ActionButton command="down" input={{}}>
          Stop the team
        </ActionButton>
      ) : (
        <Opens label="Start the team">{(onClose) => <StartTeam withBrief={false} onClose={onClose} />}</Opens>
      )}
    </>
  );
  return (
    <Section title="Team" aside={controls}>
      {paused && <p class="note warn">Runs that are under way finish. Nothing starts or lands until you resume it.</p>}
      {hasDied && (
        <p class="note warn">Its supervisor died without a word. Start the team to carry on; no work is lost.</p>
      )}
      {ended && (
        <p class={`note ${ended.outcome === "cap" || ended.outcome === "wait" ? "warn" : "muted"}`}>
          Its supervisor ended <Age of={ended.at} ago />. <Hint text={ended.note ?? ""} />
        </p>
      )}
      <CapMeters caps={caps} />
    </Section>
  );
}
