import type { Session } from "../../project/session.ts";
import type { Attachments, CheckRun } from "../../team/checks/run.ts";
import { keepArtifacts } from "./artifacts.ts";
import type { CleanRun } from "./run-once.ts";
import type { RunRequest } from "./runner.ts";

/** What a caller may attach to any run that it asks for. */
export interface RunOptions extends Pick<Attachments, "baseline" | "replay"> {
  artifact?: string[];
  timeout?: number;
  /** It runs even where it has passed on this tree. */
  fresh?: boolean;
}

/** Artifacts are collected after the command, which may be what makes them. */
export function attach(
  session: Session,
  checkout: string,
  { artifact = [], baseline, replay, timeout }: RunOptions,
): Partial<RunRequest> {
  const afterwards = async (passed: boolean): Promise<Partial<CheckRun>> => {
    if (artifact.length === 0) return {};
    const keeping = keepArtifacts(session, checkout, artifact);
    // A command that failed may not have got as far as its artifact, and the failure is what must be reported.
    return { artifacts: await (passed ? keeping : keeping.catch(() => undefined)) };
  };
  return { baseline, replay, timeout, afterwards };
}

export function hasAttachments({ artifact = [], baseline, replay }: RunOptions): boolean {
  return artifact.length > 0 || (baseline ?? replay) !== undefined;
}

export function attaching(session: Session, options: RunOptions): Pick<CleanRun, "before"> {
  return hasAttachments(options) ? { before: ({ path }) => attach(session, path, options) } : {};
}
