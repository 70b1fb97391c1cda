import { refusal } from "../../failure.ts";
import type { Session } from "../../project/session.ts";
import { git, gitList } from "../../system/git/git.ts";
import { findSecrets } from "../../system/secrets/mask.ts";
import type { Range } from "../../system/secrets/scan.ts";
import { alertId, alertLine, blockingAlerts, decideOffBaseAlerts, dismissSteps } from "../../team/remote/alerts.ts";
import { type Alert, SECRET } from "../../team/remote/state.ts";
import { count, lines, short } from "../../text.ts";
import { readObjects } from "./objects.ts";

/** Where a git object was found: a file, a file in an earlier commit, or (with no path) a commit's message. */
interface ObjectLocation {
  object: string;
  path?: string;
  commit?: string;
}

const SUBMODULE = "160000";
const SCREEN_CHARS = 256 * 1024;
const MOST_SHOWN = 20;
const REMOVE_THEM = "Take each out of the files and of the commits that are not pushed yet.";

/** The text to scan: UTF-16 without its zero bytes, and only the readable runs of any other binary file. */
function textOf(bytes: Buffer): string {
  if (!bytes.includes(0)) return bytes.toString();
  const raw = bytes.toString("latin1");
  const text = /^(\xff\xfe|\xfe\xff)/.test(raw) ? raw.replaceAll("\0", "") : raw;
  return text.match(/[ -~\t\r\n]{16,}/g)?.join("\n") ?? "";
}

/** Manuals write `user:<password>@host`. A match may be that placeholder alone, or the whole address. */
function isPlaceholder(text: string, [start, end]: Range): boolean {
  const found = text.slice(start, end);
  const [, password = ""] =
    (text[start - 1] === ":" && text[end] === "@" ? /^(.*)$/ : /^[\w+]+:\/\/[a-z_.-]{0,15}:([^@]*)@[^@]*$/i).exec(
      found,
    ) ?? [];
  return /^(?:<[a-z_-]+>|pass(?:word)?|\*+)$/i.test(password);
}

function newlinesIn(text: string, start: number, end: number): number {
  let found = 0;
  for (let at = text.indexOf("\n", start); at >= 0 && at < end; at = text.indexOf("\n", at + 1)) found++;
  return found;
}

interface Screened {
  object: string;
  text: string;
  suspect: boolean;
}

/** A scan costs more for each call than for each byte, so small texts are first looked at together. */
async function* screened(cwd: string, objects: readonly string[]): AsyncGenerator<Screened> {
  const batch: Omit<Screened, "suspect">[] = [];
  let length = 0;
  const flush = async (): Promise<Screened[]> => {
    const suspect = batch.length === 1 || (await findSecrets(batch.map(({ text }) => text).join("\n"))).length > 0;
    length = 0;
    return batch.splice(0).map((piece) => ({ ...piece, suspect }));
  };
  for await (const { object, bytes } of readObjects(cwd, objects)) {
    const text = textOf(bytes);
    if (length + text.length > SCREEN_CHARS) yield* await flush();
    batch.push({ object, text });
    length += text.length;
  }
  yield* await flush();
}

/** An alert is named by its file and a digest of the secret, so it keeps its id as lines move. The secret is never kept. */
async function scanObjects(cwd: string, places: readonly ObjectLocation[]): Promise<Alert[]> {
  const byObject = new Map<string, ObjectLocation[]>();
  for (const place of places) byObject.get(place.object)?.push(place) ?? byObject.set(place.object, [place]);
  const alerts = new Map<string, Alert>();
  let [reading, line] = ["", 1];
  for await (const { object, text, suspect } of screened(cwd, [...byObject.keys()])) {
    if (object !== reading) [reading, line] = [object, 1];
    let done = 0;
    let end = 0;
    for (const range of (suspect ? await findSecrets(text) : []).sort((a, b) => a[0] - b[0] || b[1] - a[1])) {
      // Several rules often find one secret.
      if (range[0] < end || isPlaceholder(text, range)) continue;
      line += newlinesIn(text, done, range[0]);
      [done, end] = range;
      for (const { path, commit } of byObject.get(object) ?? []) {
        const id = alertId(SECRET, path, text.slice(...range));
        const where = commit ? ` in ${path ? "" : "the message of "}commit ${short(commit)}` : "";
        if (!alerts.has(id))
          alerts.set(id, {
            id,
            rule: "a secret",
            severity: "critical",
            message: `What looks like a secret${where}.`,
            path,
            line: path ? line : undefined,
          });
      }
    }
    line += newlinesIn(text, done, text.length);
  }
  return [...alerts.values()];
}

export async function secretsInTree(cwd: string, tree: string): Promise<Alert[]> {
  const entries = await gitList(cwd, ["--no-replace-objects", "ls-tree", "-r", "-z", "--full-tree", tree]);
  const places = entries.flatMap((entry) => {
    const [, object, path] = /^\d+ blob (\w+)\t(.*)$/s.exec(entry) ?? [];
    return object ? { object, path } : [];
  });
  return scanObjects(cwd, places);
}

/** Every message and every version of a file that pushing `commit` would send to a remote that has `known`. */
export async function secretsInCommits(cwd: string, commit: string, known: readonly string[]): Promise<Alert[]> {
  const range = [commit, ...known.map((each) => `^${each}`)];
  const listing = await git(cwd, ["--no-replace-objects", "rev-list", "--reverse", ...range, "--"]);
  const commits = listing.split("\n").filter(Boolean);
  const input = commits.map((each) => `${each}\n`).join("");
  const fields = await gitList(
    cwd,
    ["--no-replace-objects", "diff-tree", "--stdin", "-r", "-m", "-z", "--root", "--no-renames", "--diff-filter=d"],
    { input },
  );
  const places: ObjectLocation[] = commits.map((each) => ({ object: each, commit: each }));
  let within = "";
  for (let at = 0; at < fields.length; at++) {
    const [first = "", mode, , object] = fields[at]?.split(" ") ?? [];
    if (object === undefined) within = first;
    else if (mode === SUBMODULE) at++;
    else places.push({ object, path: fields[++at], commit: within });
  }
  return scanObjects(cwd, places);
}

/** Refuses a push that would carry a secret which has not been dismissed, and records each so that it can be. */
export async function requireNoSecrets(session: Session, found: readonly Alert[], advice = REMOVE_THEM): Promise<void> {
  const distinct = [...new Map(found.toReversed().map((alert) => [alert.id, alert])).values()].reverse();
  const alerts = blockingAlerts(session.state, distinct);
  if (alerts.length === 0) return;
  await session.commit((turn) => decideOffBaseAlerts(turn, alerts));

  const hint = `${advice} For a false alarm, or a secret that is revoked: ${dismissSteps(session.state, alerts[0]?.id ?? "")}.`;
  const detail = lines(
    alerts.slice(0, MOST_SHOWN).map(alertLine),
    alerts.length > MOST_SHOWN && "--json lists the rest.",
  );
  const message = `Nothing was pushed: the secret scan found ${count(alerts.length, "secret")}.`;
  throw refusal("secret-found", message, hint).with({ detail, data: { alerts } });
}
