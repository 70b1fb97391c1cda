import type { Session } from "../../project/session.ts";
import { expandHome } from "../../system/files/home.ts";
import { ACCESS_FORMS, allowances } from "../../team/sandbox/access.ts";
import type { SandboxMode } from "../../team/sandbox/mode.ts";
import { lines, some } from "../../text.ts";

export interface SandboxFacts {
  mode: SandboxMode;
  /** The registries whose token stays outside. */
  withheld: readonly string[];
}

/** What a lane may run and reach, and how to ask for more. */
export function sandboxSection({ settings, state }: Session, { mode, withheld }: SandboxFacts): string {
  if (mode === "none")
    return "# What you can run and reach\n\nAny command. teamwork gives you no sandbox, so you may have the user's rights: keep to your own folder.";
  const { domain, port, read, env } = allowances(settings, state);
  const listed = (lead: string, names: readonly string[]): string =>
    names.length > 0 ? `${lead}${some(names, 20)}` : "";
  const denied = Object.keys(state.access).filter((access) => state.access[access]?.allowed === false);
  return lines(
    "# What you can run and reach\n",
    "You are in a sandbox, where any command may be run. A server that you start is there for your next command.",
    `- Write: your working folder, $HOME and $TMPDIR. The last two are yours alone, and go when the run ends.`,
    `- Read: those, the system and the user's toolchains${listed(", and ", read.map(expandHome))}. The user's home and checkout are not there.`,
    mode === "network"
      ? "- Network: all of it. Its loopback is the user's, so choose free ports."
      : `- Network: package registries and your own loopback${listed(", and ", [...domain, ...port.map((each) => `localhost:${each}`)])}. Anything else gets a 403. A program that ignores HTTPS_PROXY, as Node 20's fetch does, reaches only the loopback.`,
    `- Variables: none of the user's${listed(" but ", env)}.`,
    withheld.length > 0 &&
      `- You have no token for ${some(withheld)}. On a 401 or 404 from there, ask for registry:${withheld[0]}.`,
    denied.length > 0 && `- The person has said no to ${some(denied, 20)}.`,
    `\nIf the work needs more, do not look for a way round. Ask for ${ACCESS_FORMS}, and end your run:\n`,
    '    teamwork ask "<why it is needed>" --allow domain:<host>',
  );
}
