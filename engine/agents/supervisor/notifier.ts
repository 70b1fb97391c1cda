import { appendFileSync } from "node:fs";
import { join } from "node:path";
import { createInterface } from "node:readline/promises";
import { Failure, failureText } from "../../failure.ts";
import type { Head } from "../../ledger/record.ts";
import { runEnvironment } from "../../project/environment.ts";
import { Session } from "../../project/session.ts";
import { laneLog } from "../../project/supervision.ts";
import { bestEffort, inFolderOf, removeFile, replaceFile, temporaryName } from "../../system/files/write.ts";
import { runShell } from "../../system/process/shell.ts";
import { maskText } from "../../system/secrets/mask.ts";
import { laneRows, laneStatuses } from "../../team/lanes/status.ts";
import { decideAnswer } from "../../team/person/answers.ts";
import { type OpenQuestion, openQuestions } from "../../team/person/open-questions.ts";
import { optionLines } from "../../team/person/questions.ts";
import { USER } from "../../team/person/state.ts";
import { requireUsable } from "../../team/workflows/control.ts";
import { indent, lines, oneLine, printable, shellWord } from "../../text.ts";
import { headline, stamped } from "./narration.ts";

const NOTIFY_TIMEOUT_MS = 30_000;
const MOST_LINES_A_RECORD = 10;

/** All that the supervisor shows, asks and tells the person, present or absent. */
export class Notifier {
  private narrated: Head;
  private readonly notified = new Set<string>();
  /** Questions that the person has passed over at the terminal. */
  private readonly skipped = new Set<string>();
  private prompt?: { id: string; cancel: AbortController };
  /** Lines that came while a question was on the screen. */
  private held: string[] = [];
  private readonly ticker?: NodeJS.Timeout;

  constructor(private readonly session: Session) {
    this.narrated = session.team.head;
    if (session.caller.screen) this.ticker = setInterval(() => this.draw(), 1000).unref();
  }

  get isPresent(): boolean {
    return this.session.caller.screen !== undefined && process.stdin.isTTY;
  }

  say(text: string, at = new Date().toISOString()): void {
    const log = laneLog(this.session.team.paths, "supervisor");
    bestEffort(() => inFolderOf(log, () => appendFileSync(log, `${at} ${printable(oneLine(text, 200))}\n`)));
    this.held.push(printable(stamped(text, at)));
    this.draw();
  }

  /** Tells what the ledger has gained since last time. */
  async follow(): Promise<void> {
    const { team } = this.session;
    const { head } = team;
    if (head.seq <= this.narrated.seq) return;
    const records =
      team.replica.recordsAfter(this.narrated.seq) ?? (await team.store.last(head, head.seq - this.narrated.seq));
    this.narrated = head;
    for (const { events, by, at } of records) {
      const told = events.flatMap((event) => headline(event, by) ?? []);
      for (const line of told.slice(0, MOST_LINES_A_RECORD)) this.say(line, at);
      if (told.length > MOST_LINES_A_RECORD) this.say(`and ${told.length - MOST_LINES_A_RECORD} more`, at);
    }
  }

  private questions(): OpenQuestion[] {
    const { state } = this.session;
    // A planner that has set a manual criterion may not have added its tasks yet.
    const planning = Object.values(state.lanes.running).some(({ work }) => work === "plan");
    const open = openQuestions(this.session).filter(({ kind, early }) => !early && !(planning && kind === "criterion"));
    if (this.prompt && !open.some(({ id }) => id === this.prompt?.id)) this.prompt.cancel.abort();
    return open;
  }

  /** The questions that `NotifyCommand` has not been told of. */
  unannounced(): OpenQuestion[] {
    const fresh = this.questions().filter(({ id }) => !this.notified.has(id));
    for (const { id } of fresh) this.notified.add(id);
    return fresh;
  }

  nextToAsk(): OpenQuestion | undefined {
    return this.isPresent ? this.questions().find(({ id }) => !this.skipped.has(id)) : undefined;
  }

  async ask({ id, text, quoted, options = [], recommend }: OpenQuestion): Promise<void> {
    const { team, caller } = this.session;
    caller.screen?.([]);
    caller.narrate?.(lines(`\n${id}: ${text}`, quoted && indent(quoted, "  | "), optionLines(options, recommend)));
    const cancel = new AbortController();
    this.prompt = { id, cancel };
    // Outside raw mode the terminal itself edits the line, and Ctrl-C stays a signal.
    const reader = createInterface({ input: process.stdin, output: process.stderr, terminal: false }).on("close", () =>
      cancel.abort(),
    );
    const answer = await reader
      .question("Your answer (Enter to leave it for later): ", { signal: cancel.signal })
      .catch(() => "");
    reader.close();
    this.prompt = undefined;
    if (answer.trim() === "") return void this.skipped.add(id);
    try {
      await new Session(team, caller, { actor: USER }).decide((turn) => {
        const answered = decideAnswer(turn, id, answer.trim());
        requireUsable(turn.state, answered.answer);
        return answered;
      });
    } catch (error) {
      if (!(error instanceof Failure)) throw error;
      this.say(failureText(error));
    }
  }

  /** The text reaches the command as data: on its standard input, and in its environment. */
  async notify(event: "question" | "cap" | "stop" | "wait" | "workflow", text: string): Promise<void> {
    const { team, settings } = this.session;
    if (settings.NotifyCommand === "") return;
    // Several notices may be on their way at once.
    const file = temporaryName(join(team.paths.supervisor, "Notice"));
    replaceFile(file, `${text}\n`);
    const env = {
      ...runEnvironment(team, team.project.root),
      TEAMWORK_TEAM: team.name,
      TEAMWORK_EVENT: event,
      TEAMWORK_MESSAGE: text.slice(0, 4000),
    };
    const { exit, output } = await runShell(
      `exec <${shellWord(file)}\n${settings.NotifyCommand}`,
      team.project.root,
      env,
      NOTIFY_TIMEOUT_MS,
    ).finally(() => removeFile(file));
    if (exit !== 0) this.say(`NotifyCommand failed with exit ${exit}: ${await maskText(output)}`);
  }

  close(): void {
    clearInterval(this.ticker);
    this.prompt?.cancel.abort();
    this.prompt = undefined;
    this.draw(false);
  }

  private draw(withLanes = true): void {
    if (this.prompt) return;
    const { caller, state } = this.session;
    if (this.held.length > 0) caller.screen?.([]);
    for (const line of this.held.splice(0)) caller.narrate?.(line);
    caller.screen?.(
      withLanes
        ? laneRows(
            laneStatuses(state, true, this.session.team.machine?.name).filter(({ status }) => status === "running"),
            Date.now(),
          )
        : [],
    );
  }
}
