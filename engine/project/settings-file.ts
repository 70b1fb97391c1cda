import { existsSync } from "node:fs";
import { sha256 } from "../digest.ts";
import { cannotAnswer, refusal } from "../failure.ts";
import { LIMITS } from "../limits.ts";
import { readInput, readText } from "../system/files/read.ts";
import { bestEffort, replaceFile } from "../system/files/write.ts";
import type { Origin } from "../team/origin.ts";
import { type GivenSettings, type Settings, withDefaults } from "../team/settings.ts";
import type { TeamPaths } from "./paths.ts";
import { isSupervised, pinnedSettings } from "./supervision.ts";

export interface SettingsFile {
  settings: Settings;
  text: string;
  digest: string;
  /** It came from the copy or the ledger, because the file itself is gone. */
  missing: boolean;
}

export const SCHEMA_FILE = "Settings.schema.json";

export function settingsText(settings: GivenSettings): string {
  return `${JSON.stringify({ $schema: `./${SCHEMA_FILE}`, ...settings }, null, 2)}\n`;
}

export function settingsFrom({ $schema: _, ...given }: GivenSettings & { $schema?: string }): Settings {
  return withDefaults(given);
}

/** The file that is in force: the one that a live supervisor pinned, or else the person's. */
export function ownSettingsText(paths: TeamPaths): string | undefined {
  const pinned = pinnedSettings(paths);
  const text = existsSync(pinned) && isSupervised(paths) ? readText(pinned) : undefined;
  return text ?? (existsSync(paths.settings) ? readInput(paths.settings, LIMITS.settings) : undefined);
}

/** Validation is slow, so it is skipped for a file whose digest is on record: that was valid when recorded. */
export async function readSettings(
  paths: TeamPaths,
  origin: Pick<Origin, "settings" | "settingsDigest">,
): Promise<SettingsFile> {
  const own = ownSettingsText(paths);
  const text = own ?? readText(paths.settingsCopy) ?? (origin.settings && settingsText(origin.settings));
  if (text === undefined) throw cannotAnswer("no-settings", `${paths.settings} is missing.`, "Run `teamwork init`.");
  const digest = sha256(text);
  const given =
    digest === origin.settingsDigest
      ? JSON.parse(text)
      : (await import("./settings-schema.ts")).parseSettings(text, paths.settings);
  return { settings: settingsFrom(given), text, digest, missing: own === undefined };
}

export function saveSettings(paths: TeamPaths, text: string): void {
  replaceFile(paths.settings, text, { sync: true });
  copySettings(paths, text);
}

export function copySettings(paths: TeamPaths, text: string): void {
  bestEffort(() => replaceFile(paths.settingsCopy, text, { sync: true }));
}

/** Changes some keys and keeps the rest as the person wrote them. */
export function changeSettings(paths: TeamPaths, current: SettingsFile, changes: Partial<GivenSettings>): void {
  if (isSupervised(paths)) {
    throw refusal(
      "settings-pinned",
      "The settings do not change while a supervisor runs.",
      "Run `teamwork down` first.",
    );
  }
  saveSettings(paths, `${JSON.stringify({ ...JSON.parse(current.text), ...changes }, null, 2)}\n`);
}
