import { createHash, hash } from "node:crypto";

export function sha256(content: string | Uint8Array): string {
  return hash("sha256", content);
}

/** Of all the parts, one after another. */
export function sha256OfParts(parts: readonly Uint8Array[]): string {
  return parts.reduce((sum, part) => sum.update(part), createHash("sha256")).digest("hex");
}
