import { hideHome } from "../project/home.ts";
import type { TeamEvent } from "../team/events.ts";
import { maskSecrets, maskText, mayNeedMasking, requireNoSecret } from "./mask.ts";

/** Fields that are run again: they keep their meaning, and are refused if they hold a secret. */
const COMMANDS = new Set(["command", "check", "verify", "evidence"]);

/** Fields that a user types and the engine matches again. They keep everything but a secret. */
const NAMES = new Set(["key", "paths"]);

/** Fields that are matched or opened again, and hashes. Only the home folder is hidden, reversibly. */
const VERBATIM = new Set([
  ...["path", "keptAt", "branch", "worktree", "ref", "padding", "area", "areas", "gate", "trouble"],
  ...["commit", "mergeCommit", "from", "fork", "tree", "digest", "sha256", "hash", "fingerprint", "gateKey", "cited"],
]);

/** Every record passes through here, so that no command can forget to mask. Any other text is free text. */
export async function maskEvents(events: readonly TeamEvent[]): Promise<TeamEvent[]> {
  const copy: TeamEvent[] = JSON.parse(JSON.stringify(events));
  const suspects: { holder: object; key: string; field: string; text: string }[] = [];
  const visit = (holder: object, listName?: string): void => {
    for (const [key, value] of Object.entries(holder)) {
      const field = listName ?? key;
      if (typeof value === "object" && value !== null) visit(value, Array.isArray(value) ? field : undefined);
      else if (typeof value === "string" && field !== "type" && mayNeedMasking(value))
        suspects.push({ holder, key, field, text: value });
    }
  };
  for (const event of copy) visit(event);
  for (const { holder, key, field, text } of suspects) Reflect.set(holder, key, await maskField(field, text));
  return copy;
}

async function maskField(field: string, text: string): Promise<string> {
  if (COMMANDS.has(field)) await requireNoSecret(text);
  if (COMMANDS.has(field) || VERBATIM.has(field)) return hideHome(text);
  return NAMES.has(field) ? hideHome(await maskSecrets(text)) : maskText(text);
}
