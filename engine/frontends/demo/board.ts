import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { packageFile } from "../../system/package.ts";
import type { PanelSettings } from "../../team/settings.ts";
import { type Board, serveBoard } from "../web/server.ts";
import type { Stage } from "./stage.ts";

/** Makes the team ahead of its run, so that there is one to show, and gives it a panel of its own. */
export async function openBoard(stage: Stage, roster: string): Promise<Board> {
  const { tree } = await stage.teamwork(["init", "--agents", roster]);
  const Command = [process.execPath, packageFile("templates", "demo", "panel.js")];
  const Panels: PanelSettings[] = [{ Title: "On main", Command, RefreshSeconds: 2 }];
  const path = join(tree, "Settings.json");
  writeFileSync(path, JSON.stringify({ ...JSON.parse(readFileSync(path, "utf8")), Panels }, null, 2));
  return serveBoard({ cwd: stage.project, env: stage.env });
}
