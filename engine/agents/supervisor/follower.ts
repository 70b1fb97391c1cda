import { Failure, failureText } from "../../failure.ts";
import { StaleCache } from "../../ledger/record.ts";
import type { Session } from "../../project/session.ts";
import { leftAloneText } from "../../team/tracker/feedback.ts";
import { isFollowing, owedToHost, tasksWithPulls } from "../../team/tracker/following.ts";
import { lines } from "../../text.ts";
import type { Notifier } from "./notifier.ts";

const SOONEST_MS = 2000;
const LATEST_MS = 30_000;
/** A run that cannot reach the host tries so often before it ends. One that stays never gives up. */
const MOST_TRIES = 3;

/** Keeps the team in step with its git host: labelled issues, and the pull requests of briefs and tasks. */
export class Follower {
  /** When the next look is due. They come ever less often while nothing happens there. */
  private dueAt = 0;
  private pauseMs = SOONEST_MS;
  /** What was owed, and the last record, as the last look ended. */
  private seen?: { owed: string; seq: number };
  private failures = 0;
  trouble?: string;
  /** By branch: how many comments on its pull request did not address the team. */
  readonly leftAlone = new Map<string, number>();

  constructor(
    private readonly session: Session,
    private readonly notifier: Notifier,
    private readonly label?: string,
  ) {}

  private get isWanted(): boolean {
    return this.label !== undefined || isFollowing(this.session.state);
  }

  /** Until then, a pull request may have been merged or closed for all that the team knows. */
  get hasLooked(): boolean {
    return this.seen !== undefined || !this.isWanted;
  }

  /** Whether a run may end: the host has been told all, and has been read since. */
  get isSettled(): boolean {
    if (!this.isWanted) return true;
    if (!this.trouble) return this.seen?.seq === this.session.team.head.seq;
    const hasTried = this.failures >= MOST_TRIES && this.seen?.owed === owedToHost(this.session.state);
    return hasTried || this.dueAt > Date.now() + LATEST_MS;
  }

  nextLook(isEnding = false): number {
    if (!this.isWanted) return Infinity;
    const isNews = this.seen?.owed !== owedToHost(this.session.state) || (isEnding && !this.isSettled);
    return isNews && !this.trouble ? 0 : this.dueAt;
  }

  async look(): Promise<void> {
    const { session } = this;
    const before = { owed: owedToHost(session.state), seq: session.team.head.seq };
    const troubles = await this.visit();
    const [first] = troubles;
    const trouble = first && lines(failureText(first), first.detail);
    if (trouble && trouble !== this.trouble) this.notifier.say(`Trouble with the git host: ${trouble}`);
    this.trouble = trouble;
    this.failures = trouble ? this.failures + 1 : 0;
    const isQuiet = trouble || before.owed === this.seen?.owed;
    this.pauseMs = isQuiet ? Math.min(this.pauseMs * 1.3, LATEST_MS) : SOONEST_MS;
    this.dueAt =
      Date.now() + Math.max(this.pauseMs, ...troubles.map((each) => Number(Reflect.get(each, "retryMs") ?? 0)));
    this.seen = before;
  }

  /** Trouble with one pull request keeps no other waiting, unless it is the host's rate limit. */
  private async visit(): Promise<Failure[]> {
    const { session, label } = this;
    const [{ openHost }, { followPull }, { followTaskPull }, { takeIssues }, { pullDescription }] = await Promise.all([
      import("../../delivery/remote/upstream.ts"),
      import("../../delivery/remote/brief-pull.ts"),
      import("../../delivery/remote/task-pull.ts"),
      import("../../delivery/remote/issues.ts"),
      import("../../records/report/report.ts"),
    ]);
    const troubles: Failure[] = [];
    const attempt = async <T>(step: () => Promise<T>): Promise<T | undefined> => {
      if (troubles.some((each) => Reflect.get(each, "retryMs"))) return undefined;
      return step().catch((error) =>
        error instanceof Failure && !(error instanceof StaleCache) ? void troubles.push(error) : Promise.reject(error),
      );
    };
    const host = await attempt(() => openHost(session));
    if (!host) return troubles;
    for (const { name } of session.state.briefBranches.filter(({ wantsPull }) => wantsPull)) {
      const known = this.leftAlone.get(name) ?? 0;
      const amount = (await attempt(() => followPull(session.on(name), host, pullDescription))) ?? known;
      if (amount > known) this.notifier.say(`On the pull request of ${name}: ${leftAloneText(amount)}`);
      this.leftAlone.set(name, amount);
    }
    for (const id of tasksWithPulls(session.state)) await attempt(() => followTaskPull(session.forTask(id), id));
    await attempt(() => takeIssues(session, host.forge, label));
    return troubles;
  }
}
