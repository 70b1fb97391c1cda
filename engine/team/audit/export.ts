import { refusal } from "../../failure.ts";
import { branchOn, type Scope } from "../briefs/scope.ts";
import { landsOnForge } from "../remote/rules.ts";

/** A team is a guest: it commits its own records only where it was asked to, or made the repository. `exported` is the ledger of the export that is there. */
export function wantsExport(scope: Scope, exported: string | undefined): boolean {
  const { state, settings, base } = scope;
  if (base !== settings.Base || branchOn(scope)) return false;
  if (settings.Export !== "auto") return settings.Export;
  return !landsOnForge(scope) && (state.origin.madeRepository === true || exported === state.origin.ledgerId);
}

/** A commit that cannot be pushed would keep every later task from landing. */
export function requireMayCommitOnBase(scope: Scope): void {
  if (!landsOnForge(scope)) return;
  const message = `${scope.base} moves only through the git host, so the team's own files are not committed on it.`;
  throw refusal("base-protected", message, "Commit them on a branch of your own, and open a pull request.");
}
