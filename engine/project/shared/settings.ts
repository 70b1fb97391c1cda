import { isDeepStrictEqual } from "node:util";
import { sha256 } from "../../digest.ts";
import { refusal } from "../../failure.ts";
import { maskEvents } from "../../ledger/mask-events.ts";
import { readText } from "../../system/files/read.ts";
import { bestEffort, replaceFile } from "../../system/files/write.ts";
import type { TeamEvent } from "../../team/events.ts";
import type { Origin } from "../../team/origin.ts";
import { type Settings, withDefaults } from "../../team/settings.ts";
import type { TeamPaths } from "../paths.ts";
import { copySettings, ownSettingsText, type SettingsFile, settingsFrom, settingsText } from "../settings-file.ts";
import { isSupervised } from "../supervision.ts";

/** `settings` with the keys that each machine sets for itself taken from `own`. */
function withOwnKeys(settings: Settings, own: Settings): Settings {
  const { MaxParallelRuns, NotifyCommand, Worktree } = own;
  return { ...settings, MaxParallelRuns, NotifyCommand, Worktree: { ...settings.Worktree, Root: Worktree.Root } };
}

function teamWide(settings: Settings): Settings {
  return withOwnKeys(settings, withDefaults({ Base: settings.Base }));
}

/** What differs between `before` and `after`, put over `onto`, so that edits on two machines both stand. */
function withEdits<T>(onto: T, before: T, after: T): T {
  if (isDeepStrictEqual(before, after)) return onto;
  if (![onto, before, after].every((each) => Object(each) === each && !Array.isArray(each))) return after;
  const keys = Object.keys(Object.assign({}, onto, after)) as (keyof T)[];
  const entries = keys.map((key) => [key, withEdits(onto[key], before[key], after[key])]);
  return Object.fromEntries(entries.filter(([, value]) => value !== undefined));
}

/**
 * The ledger's settings, with this machine's own keys and any edit that is not on record yet. The copy in git's
 * directory is the file as it last agreed with the ledger, so an edit is whatever differs from that.
 */
export async function readSharedSettings(paths: TeamPaths, origin: Origin): Promise<SettingsFile> {
  const recorded = teamWide(withDefaults(origin.settings as Settings));
  // The copy is written last, so it is read first.
  const agreed = readText(paths.settingsCopy) ?? settingsText(recorded);
  const own = ownSettingsText(paths);
  const text = own ?? agreed;
  if (text !== agreed) (await import("../settings-schema.ts")).parseSettings(text, paths.settings);
  const mine = settingsFrom(JSON.parse(text));
  const shared = text === agreed ? recorded : teamWide(withEdits(recorded, settingsFrom(JSON.parse(agreed)), mine));
  const digest = isDeepStrictEqual(shared, recorded) ? (origin.settingsDigest ?? "") : sha256(settingsText(shared));
  return { settings: withOwnKeys(shared, mine), text, digest, missing: own === undefined };
}

/** Other machines get the settings from the ledger, so what it would mask cannot be among them. */
export async function sharedSettingsEvent({ settings: all }: SettingsFile): Promise<TeamEvent> {
  const settings = teamWide(all);
  const event: TeamEvent = { type: "settings.changed", digest: sha256(settingsText(settings)), settings };
  const [masked = event] = await maskEvents([event]);
  const kept: object = Reflect.get(masked, "settings");
  const [key] =
    Object.entries(settings).find(([name, value]) => !isDeepStrictEqual(Reflect.get(kept, name), value)) ?? [];
  if (key === undefined) return event;
  const message = `Settings.json: ${key} is shared with every machine, and holds a secret, a home path or an e-mail address.`;
  throw refusal("settings-private", message, "Put that in an environment variable, and write $NAME in its place.");
}

/** Once its edits are on record, brings the file into step with the team. A supervisor's file is left as it was pinned. */
export function writeSharedSettings(paths: TeamPaths, { settings, text, missing }: SettingsFile): void {
  const current = !missing && isDeepStrictEqual(settingsFrom(JSON.parse(text)), settings);
  if (current || (!missing && isSupervised(paths))) {
    if (readText(paths.settingsCopy) !== text) copySettings(paths, text);
  } else if ((readText(paths.settings) ?? text) === text) {
    bestEffort(() => {
      replaceFile(paths.settings, settingsText(settings));
      copySettings(paths, settingsText(settings));
    });
  }
}
