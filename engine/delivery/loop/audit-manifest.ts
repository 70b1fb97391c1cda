import * as z from "zod/mini";
import type { Checkpoint } from "../../ledger/verify.ts";
import { DOCS_FOLDER } from "../../project/paths.ts";
import { repeatedKeyIn } from "../../system/files/json.ts";
import { readText } from "../../system/files/read.ts";

export const MANIFEST_NAME = "AuditManifest.json";
export const MANIFEST = `${DOCS_FOLDER}/${MANIFEST_NAME}`;

/** The fields that are read back. The rest of the file is for people and their tools. */
function schema() {
  const hash = z.string().check(z.regex(/^[\da-f]{64}$/));
  return z.object({
    ledgerId: hash,
    records: z.int().check(z.positive()),
    head: hash,
    files: z.record(z.string(), hash),
  });
}

export type Manifest = z.infer<ReturnType<typeof schema>>;

/** Neither field is set where there is no such file. */
export function readManifest(path: string): { manifest?: Manifest; problem?: string } {
  const text = readText(path);
  if (text === undefined) return {};
  try {
    const manifest = schema().parse(JSON.parse(text));
    const repeated = repeatedKeyIn(text);
    return repeated ? { problem: `${MANIFEST_NAME} ${repeated}.` } : { manifest };
  } catch {
    return { problem: `${MANIFEST_NAME} is not a manifest that \`ledger export\` wrote.` };
  }
}

export function checkpointOf({ ledgerId, records, head }: Manifest): Checkpoint {
  return { ledgerId, seq: records, hash: head, source: MANIFEST_NAME };
}
