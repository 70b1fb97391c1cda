import { statSync } from "node:fs";
import * as z from "zod/mini";
import { asFailure, cannotAnswer, refusal } from "../../../failure.ts";
import { runEnvironment } from "../../../project/environment.ts";
import { isSupervised, lastHeartbeat, pinnedSettings, SUPERVISOR_STALE_MS } from "../../../project/supervision.ts";
import type { Team } from "../../../project/team.ts";
import { repeatedKeyIn } from "../../../system/files/json.ts";
import { readText } from "../../../system/files/read.ts";
import { parseJson } from "../../../system/input.ts";
import { runShell } from "../../../system/process/shell.ts";
import { maskSecrets, maskText } from "../../../system/secrets/mask.ts";
import { sleep } from "../../../system/sleep.ts";
import type { PanelSettings } from "../../../team/settings.ts";
import { printable, shellWord } from "../../../text.ts";
import type { LiveTeam } from "../live.ts";
import type { Query } from "./paging.ts";

interface PanelReading {
  at: string;
  pending?: boolean;
  summary?: string;
  items: { text?: string; detail?: string; status?: string; href?: string; at?: string }[];
  more?: number;
  error?: string;
  output?: string;
}

const DEFAULT_REFRESH_SECONDS = 60;
const TIMEOUT_SECONDS = 30;
const MOST_ITEMS = 100;
const MOST_CHARS = 2000;

const word = z.nullish(z.union([z.string(), z.number()]));
const printed = z.object({
  summary: word,
  items: z.nullish(z.array(z.object({ text: word, detail: word, status: word, href: word, at: word }))),
});

type Word = z.infer<typeof word>;

async function shown(text: Word): Promise<string | undefined> {
  return text === null || text === undefined
    ? undefined
    : (await maskText(printable(String(text)))).slice(0, MOST_CHARS);
}

/** Only a web address becomes a link, and not one that carries a secret. */
async function webLink(href: Word): Promise<string | undefined> {
  if (typeof href !== "string" || !/^https?:\/\//i.test(href) || !URL.canParse(href)) return undefined;
  return (await maskSecrets(href)) === href ? href : undefined;
}

/** Every argument is quoted. The shell is there only to hide standard error unless the command fails. */
function script(command: readonly string[]): string {
  return `{ said=$(exec ${command.map(shellWord).join(" ")} 2>&1 >&4); } 4>&1 || { code=$?; printf '\\n%s' "$said"; exit $code; }`;
}

async function read(team: Team, { Command }: PanelSettings): Promise<Omit<PanelReading, "at">> {
  const { root } = team.project;
  const env = runEnvironment(team, root);
  const { exit, timedOut, output } = await runShell(script(Command), root, env, TIMEOUT_SECONDS * 1000);
  const failed = async (error: string) => ({
    items: [],
    error,
    output: (await maskText(printable(output))).trim().slice(-MOST_CHARS),
  });
  if (timedOut) return failed(`The command was ended after ${TIMEOUT_SECONDS} s.`);
  if (exit !== 0) return failed(`The command failed with exit ${exit}.`);
  if (!isJson(output)) return failed("The command must print one JSON document of at most 256 KiB.");
  const repeated = repeatedKeyIn(output);
  if (repeated) return failed(await maskText(`The command's output ${repeated}.`));
  const { summary, items } = parseJson(output, printed, "The command's output", "");
  const rows = (items ?? []).slice(0, MOST_ITEMS).map(async ({ text, detail, status, href, at }) => ({
    text: await shown(text),
    detail: await shown(detail),
    status: await shown(status),
    href: await webLink(href),
    at: await shown(at),
  }));
  return { summary: await shown(summary), items: await Promise.all(rows), more: (items?.length ?? 0) - rows.length };
}

/** A parser's own message quotes a cut piece of its input, in which a secret could not be masked. */
function isJson(text: string): boolean {
  try {
    JSON.parse(text);
    return true;
  } catch {
    return false;
  }
}

/** A lane may have edited the settings. A supervisor undoes that when it exits, but one that died has not. */
function requireOwnSettings({ paths }: Team): void {
  const pinned = isSupervised(paths) ? undefined : readText(pinnedSettings(paths));
  if (pinned === undefined || pinned === (readText(paths.settings) ?? pinned)) return;
  if (statSync(paths.settings).mtimeMs >= lastHeartbeat(paths) + SUPERVISOR_STALE_MS) return;
  const message = "Settings.json was edited under a supervisor that died, so no panel runs.";
  throw refusal("settings-unsettled", message, "Check the file and save it again; `teamwork run` would undo the edit.");
}

/** `reading` is the last that came, and stays on show while the command runs again. */
const readings = new Map<string, { reading?: PanelReading; until: number }>();

/** Long enough for a quick command. A browser has six connections to a server, and panels that hang must not hold them. */
const PATIENCE_MS = 200;

/** A panel's command runs only while a page shows it, and once for all such pages. It is `pending` until its first end. */
export async function panel({ session: { team, settings } }: LiveTeam, { index }: Query): Promise<PanelReading> {
  const wanted = settings.Panels[Number(index)];
  if (!wanted) throw cannotAnswer("unknown-panel", "There is no such panel.", "Reload the page.");
  const key = JSON.stringify([team.paths.tree, wanted]);
  const entry = readings.get(key) ?? { until: 0 };
  readings.set(key, entry);
  if (Date.now() >= entry.until) {
    requireOwnSettings(team);
    entry.until = Infinity;
    const next = read(team, wanted)
      .catch(async (error) => ({ items: [], error: await shown(asFailure(error).message) }))
      .then((result) => {
        entry.until = Date.now() + (wanted.RefreshSeconds ?? DEFAULT_REFRESH_SECONDS) * 1000;
        entry.reading = { ...result, at: new Date().toISOString() };
      });
    await Promise.race([next, sleep(PATIENCE_MS)]);
  }
  return entry.reading ?? { at: "", items: [], pending: true };
}
