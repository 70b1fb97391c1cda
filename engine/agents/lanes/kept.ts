import { randomBytes } from "node:crypto";
import { mkdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import type { Session } from "../../project/session.ts";
import { removeTree } from "../../system/files/write.ts";
import { hasDelivered } from "../../team/lanes/outcome.ts";
import { isWorthKeeping, mayResume, type Resumable } from "../../team/lanes/resuming.ts";
import type { LaneStart } from "../../team/lanes/state.ts";
import type { Host, LaneReport, LaneSpec } from "../hosts/host.ts";
import { secretsOf } from "../hosts/login-secrets.ts";
import type { LaneBox } from "./sandbox.ts";
import { placeTranscript, type Transcript, type TranscriptPlace, takeTranscript } from "./transcript.ts";

interface Kept extends Resumable {
  transcript: Transcript;
  boxName: string;
}

/**
 * The conversations of tasks that may come back. Between runs they are in the supervisor's memory and in no file, so
 * no lane can read one, and they go with the supervisor however it ends.
 */
export class KeptConversations {
  private readonly byTask = new Map<string, Kept>();
  /** Holds the conversations of runs with no box, while those last. */
  private readonly folder: string;

  constructor(private readonly session: Session) {
    this.folder = join(session.team.paths.supervisor, "Transcripts");
    rmSync(this.folder, { recursive: true, force: true });
  }

  dropUseless(): void {
    const turn = this.session.turn();
    for (const [task, kept] of this.byTask) if (!isWorthKeeping(turn, kept)) this.byTask.delete(task);
  }

  /** Gives nothing for a run that can leave no conversation. One is handed out once, so one that fails is not tried again. */
  begin(start: LaneStart, host: Host, isBoxed: boolean): RunConversation | undefined {
    const { work, task, laneRun } = start;
    if (work !== "work" || task === undefined) return undefined;
    const kept = this.byTask.get(task);
    this.byTask.delete(task);
    if (!host.resuming || !(isBoxed || host.resuming.withoutBox)) return undefined;
    const resumed = kept && mayResume(this.session.turn(), kept, start) ? kept : undefined;
    const keep = (left: Kept): void => void this.byTask.set(task, left);
    return new RunConversation(this.session, { start, host, resumed, keep, folder: join(this.folder, laneRun) });
  }
}

interface RunTerms {
  start: LaneStart;
  host: Host;
  resumed?: Kept;
  keep(left: Kept): void;
  /** For where it has no box. */
  folder: string;
}

/** One run's part in its task's conversation. */
class RunConversation {
  readonly isResumed: boolean;
  /** Some hosts name their home and temporary folders in the system prompt, which must not change. */
  readonly boxName: string;
  private place?: TranscriptPlace;
  private secrets: string[] = [];

  constructor(
    private readonly session: Session,
    private readonly terms: RunTerms,
  ) {
    this.isResumed = terms.resumed !== undefined;
    this.boxName = terms.resumed?.boxName ?? randomBytes(3).toString("hex");
  }

  /** Before the host starts. */
  async open(checkout: string, box: LaneBox | undefined, stopped: AbortSignal): Promise<LaneSpec["conversation"]> {
    const { host, resumed, folder: own } = this.terms;
    this.place = { host, checkout, box, stopped, folder: box?.home ?? own };
    if (!box) mkdirSync(own, { recursive: true, mode: 0o700 });
    this.noteSecrets(box?.fetched);
    const folder = box?.env.HOME ?? own;
    if (!resumed) return { folder };
    const { transcript } = resumed;
    await placeTranscript(this.place, transcript);
    return { folder, id: transcript.id, carried: host.resuming?.carried?.(transcript.text) };
  }

  /** Once the host has ended, at the time `at`, and before its box goes. `since` is the record that started the run. */
  async keep({ ending, conversation }: LaneReport, at: number, since: number): Promise<void> {
    const { place, session, boxName } = this;
    const { start, host } = this.terms;
    if (!place || !conversation?.cache.hit || ending !== "finished" || !hasDelivered(session.turn(), start, since))
      return;
    const transcript = await takeTranscript(place, conversation.id);
    // The login may have been renewed meanwhile.
    this.noteSecrets();
    // A lane can print its login. Masking that would change what the provider has cached, so nothing is kept.
    if (!transcript || this.secrets.some((secret) => transcript.text.includes(secret))) return;
    const cache = { ...conversation.cache, ...host.resuming?.lastRequest?.(transcript.text) };
    const left = { start, at, cache, transcript, boxName };
    if (isWorthKeeping(session.turn(), left)) this.terms.keep(left);
  }

  close(): Promise<void> {
    return removeTree(this.terms.folder);
  }

  private noteSecrets(fetched?: Record<string, string>): void {
    const { host, start } = this.terms;
    this.secrets.push(...secretsOf(host.account(host.env, { model: start.model }), fetched));
  }
}
