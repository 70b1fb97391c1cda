import { hideHome } from "../system/files/home.ts";
import { maskSecrets, maskText, mayNeedMasking, requireNoSecret } from "../system/secrets/mask.ts";
import type { TeamEvent } from "../team/events.ts";

/** Fields that are run again: they keep their meaning, and are refused if they hold a secret. */
const COMMANDS = new Set(["command", "check", "verify", "evidence", "contents"]);

/** Fields that a user types and the engine matches again. They keep everything but a secret. */
const NAMES = new Set(["key", "paths"]);

/** Fields that are matched or opened again, and hashes. Only the home folder is hidden, reversibly. */
const VERBATIM = new Set([
  ...["path", "keptAt", "branch", "worktree", "ref", "padding", "area", "areas", "gate", "trouble", "access"],
  ...["commit", "mergeCommit", "from", "fork", "tree", "digest", "sha256", "hash", "fingerprint", "gateKey", "cited"],
  ...["checkKey", "blob", "base", "into", "thread"],
]);

const BATCH = 200;
const SEPARATOR = "\n\0\n";

interface TextToCheck {
  holder: object;
  key: string;
  field: string;
  text: string;
}

/** Every record passes through here, so that no command can forget to mask. Any other text is free text. */
export async function maskEvents(events: readonly TeamEvent[]): Promise<TeamEvent[]> {
  const suspects: TextToCheck[] = [];
  // The texts themselves are shared with the original, which matters in a record of many megabytes.
  const copy = <T extends object>(original: T, listName?: string): T => {
    // Undefined keys are dropped, as JSON does, because the writer folds this copy into its own state.
    const holder = (Array.isArray(original) ? [] : {}) as Record<string, unknown>;
    for (const key in original) {
      const [value, field] = [original[key], listName ?? key];
      if (value === undefined && !Array.isArray(original)) continue;
      const isObject = typeof value === "object" && value !== null;
      holder[key] = isObject ? copy(value, Array.isArray(value) ? field : undefined) : (value ?? null);
      if (typeof value === "string" && field !== "type" && mayNeedMasking(value))
        suspects.push({ holder, key, field, text: value });
    }
    return holder as T;
  };
  const masked = events.map((event) => copy(event));
  const inBulk = suspects.length > BATCH;
  const free: TextToCheck[] = [];
  for (const suspect of suspects) {
    const { holder, key, field, text } = suspect;
    if (inBulk && ![COMMANDS, NAMES, VERBATIM].some((fields) => fields.has(field))) free.push(suspect);
    else Reflect.set(holder, key, await maskField(field, text));
  }
  for (let at = 0; at < free.length; at += BATCH) await maskTogether(free.slice(at, at + BATCH));
  return masked;
}

/** Scans many texts in one call, since each call of the secret scanner has a high fixed cost. */
async function maskTogether(batch: readonly TextToCheck[]): Promise<void> {
  const joined = batch.map(({ text }) => text).join(SEPARATOR);
  const masked = await maskText(joined);
  if (masked === joined) return;
  const parts = masked.split(SEPARATOR);
  // A secret that ran on into the next text, or a text that holds the separator, would put the parts out of step.
  const inStep = parts.length === batch.length && !batch.some(({ text }) => text.includes("\0"));
  for (const [at, { holder, key, text }] of batch.entries())
    Reflect.set(holder, key, inStep ? parts[at] : await maskText(text));
}

async function maskField(field: string, text: string): Promise<string> {
  if (COMMANDS.has(field)) await requireNoSecret(text);
  if (COMMANDS.has(field) || VERBATIM.has(field)) return hideHome(text);
  return NAMES.has(field) ? hideHome(await maskSecrets(text)) : maskText(text);
}
