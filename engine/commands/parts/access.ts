import { hideHome } from "../../system/files/home.ts";
import { parseAccess } from "../../team/sandbox/access.ts";

/** An access as it was typed, in the form that the ledger holds. */
export function storedAccess(typed: string): string {
  return hideHome(parseAccess(typed).replace(/^read:~(?=\/)/, "read:<home>"));
}
