import { randomBytes } from "node:crypto";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { type DatabaseAddress, parseAddress } from "../../ledger/postgres/address.ts";
import { PostgresStore } from "../../ledger/postgres/store.ts";
import { bestEffort, replaceFile } from "../../system/files/write.ts";
import { type Attachment, readAttachment, storeNamedIn } from "../attachment.ts";
import type { TeamPaths } from "../paths.ts";
import { isLane } from "../supervision.ts";
import type { Team } from "../team.ts";
import { followIfDue } from "./followed.ts";
import { readSharedSettings } from "./settings.ts";

/** One clone's part in a team on PostgreSQL. */
export interface Machine {
  name: string;
  joined: boolean;
  /** The instance that a supervisor started this process as. */
  lane?: string;
  store: PostgresStore;
  readSettings: typeof readSharedSettings;
  followIfDue: typeof followIfDue;
}

export type SharedTeam = Team & { machine: Machine };

/** `TEAMWORK_STORE` wins over the address that was joined: it has the password, and the database may have moved. */
export function machineOf(paths: TeamPaths, attachment: Attachment, env: NodeJS.ProcessEnv): Machine {
  const named = storeNamedIn(env);
  const address = named ? parseAddress(named) : parseAddress(attachment.address, true);
  // After `git clean`, all that the tree held comes back from the database, and must be ignored again.
  const ignore = join(paths.tree, ".gitignore");
  if (!existsSync(ignore)) bestEffort(() => replaceFile(ignore, "*\n"));
  const store = new PostgresStore(address, attachment.ledgerId, paths);
  const lane = isLane(env) ? env.TEAMWORK_AGENT : undefined;
  return {
    name: attachment.machine,
    joined: attachment.joined,
    lane,
    store,
    readSettings: readSharedSettings,
    followIfDue,
  };
}

/** The name is random: a real hostname would be on record for ever, and two clones may share one. */
export function attach(paths: TeamPaths, { shown: address }: DatabaseAddress, ledgerId: string, joining = false): void {
  const { machine = `m-${randomBytes(3).toString("hex")}`, joined = joining } = readAttachment(paths) ?? {};
  replaceFile(paths.attachment, `${JSON.stringify({ address, ledgerId, machine, joined } satisfies Attachment)}\n`, {
    sync: true,
  });
}
