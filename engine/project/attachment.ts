import { existsSync, readFileSync } from "node:fs";
import { refusal } from "../failure.ts";
import type { Origin } from "../team/origin.ts";
import { shownWord } from "../text.ts";
import type { TeamPaths } from "./paths.ts";

/** What ties a clone to a team on PostgreSQL. A team on files has none. */
export interface Attachment {
  /** Without its password. */
  address: string;
  ledgerId: string;
  /** This clone's name among the team's machines. */
  machine: string;
  /** The team began in another clone. */
  joined: boolean;
}

export function readAttachment(paths: TeamPaths): Attachment | undefined {
  return existsSync(paths.attachment) ? JSON.parse(readFileSync(paths.attachment, "utf8")) : undefined;
}

/** The database that `TEAMWORK_STORE` names, if it names one. */
export function storeNamedIn(env: NodeJS.ProcessEnv): string | undefined {
  return env.TEAMWORK_STORE && env.TEAMWORK_STORE !== "file" ? env.TEAMWORK_STORE : undefined;
}

/** The record of a move closes the file that it is in, so that the team cannot go on in two places. */
export function requireOnFiles({ movedTo }: Origin): void {
  if (movedTo === undefined) return;
  const hint = `Run \`teamwork store migrate --to ${shownWord(movedTo)}\` to finish the move, or to attach this clone.`;
  throw refusal("store-closed", `The team has moved to ${movedTo}, and this ledger file is closed.`, hint);
}
