import { printable } from "../../../../text.ts";
import { useView } from "../server.ts";
import { ActionButton } from "./actions.tsx";
import { nameOf, type Reviewed } from "./comments.tsx";
import { Empty, Loaded, Section } from "./layout.tsx";

export function TryIt({ of }: { of: Reviewed }) {
  const answer = useView("dev", {}, { everyMs: 1500 });
  const { command, running } = answer.data ?? {};
  const isIt = running?.target === nameOf(of);
  const button = command && (
    <ActionButton key={String(isIt)} command="dev" input={isIt ? { stop: true } : of} class="small">
      {isIt ? "Stop it" : "Run it"}
    </ActionButton>
  );
  return (
    <Section title="Try it" aside={button}>
      <Loaded from={answer}>
        {() =>
          !command ? (
            <Empty text="The project has no command for that." hint="Set `Worktree.DevCommand` in the settings." />
          ) : isIt ? (
            <>
              {running.addresses.map((url) => (
                <p key={url} class="note">
                  <a href={url} target="_blank" rel="noreferrer">
                    Open {url}
                  </a>
                </p>
              ))}
              <pre>{printable(running.output || "It is running, and has printed nothing.")}</pre>
            </>
          ) : (
            <p class="note muted">
              <code>{command}</code> runs the agents' code as you, outside the sandbox.
              {running && ` It ends the one for ${running.target} first.`}
            </p>
          )
        }
      </Loaded>
    </Section>
  );
}
