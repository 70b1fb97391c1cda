import { addressesOf, showDev } from "../../../delivery/dev/control.ts";
import { Failure } from "../../../failure.ts";
import type { LiveTeam } from "../live.ts";

/** What `dev` is running, and where it can be opened. */
export async function dev({ session }: LiveTeam) {
  const status = await showDev(session).catch((error) =>
    error instanceof Failure ? undefined : Promise.reject(error),
  );
  return {
    command: session.settings.Worktree.DevCommand,
    running: status && { target: status.target, output: status.output, addresses: addressesOf(status) },
  };
}
