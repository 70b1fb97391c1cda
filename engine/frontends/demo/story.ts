import { once } from "node:events";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { packageFile } from "../../system/package.ts";
import type { PanelSettings } from "../../team/settings.ts";
import { shellWord } from "../../text.ts";
import type { Board } from "../web/server.ts";
import { Stage } from "./stage.ts";

export interface DemoResult {
  verdict: string;
  landed: number;
  records: number;
  seconds: number;
  project?: string;
}

const BRIEF = "Split a bill fairly among friends, with a tip, from the command line.";

/** Scripted lanes are too quick to watch. */
const PACE_SECONDS = 2;

const PROLOGUE = `The lanes in this demo are scripted, and no model is called. The supervisor, git and every test run are real.
Watch for a false "2 passed" that is caught, a failed review that is reworked, and a branch that passes alone and
fails once merged.

$ teamwork run "${BRIEF}"
`;

/** Makes the team ahead of its run, so that there is one to show, and gives it a panel of its own. */
async function openBoard(stage: Stage, roster: string): Promise<Board> {
  const { tree } = await stage.teamwork(["init", "--agents", roster]);
  const Command = [process.execPath, packageFile("templates", "demo", "panel.js")];
  const Panels: PanelSettings[] = [{ Title: "On main", Command, RefreshSeconds: 2 }];
  const path = join(tree, "Settings.json");
  writeFileSync(path, JSON.stringify({ ...JSON.parse(readFileSync(path, "utf8")), Panels }, null, 2));
  return (await import("../web/server.ts")).serveBoard({ cwd: stage.project, env: stage.env });
}

export async function playDemo(
  { keep, ui }: { keep?: boolean; ui?: boolean },
  narrate: (line: string) => void,
): Promise<DemoResult> {
  const started = Date.now();
  const stage = new Stage();
  narrate(PROLOGUE);
  await stage.build();
  const lane = [process.execPath, packageFile("templates", "demo", "lane.js")].map(shellWord).join(" ");
  const roster = "ceo,developer,developer,tester,reviewer,reviewer";
  const board = ui ? await openBoard(stage, roster) : undefined;
  if (board) narrate(`Watch it live at ${board.url}\n`);
  const paced = board ? `sleep ${PACE_SECONDS}; ${lane}` : lane;
  const run = ["run", BRIEF, "--agents", roster, "--host", "command", "--lane-command", paced, "--max-runs", "40"];
  const { report, verdict } = await stage.teamwork(run, narrate).catch(async (error) => {
    await board?.close();
    throw error;
  });
  narrate(`\n${report}`);

  const [{ records }, { total: landed }] = await Promise.all([
    stage.teamwork(["ledger", "verify"]),
    stage.teamwork(["archive"]),
  ]);
  const seconds = Math.round((Date.now() - started) / 100) / 10;
  if (board) {
    const interrupted = Promise.race([once(process, "SIGINT"), once(process, "SIGTERM")]);
    narrate(`The board stays at ${board.url} until Ctrl-C.`);
    await interrupted;
    await board.close();
  }
  if (!keep) stage.strike();
  return { verdict, landed, records, seconds, project: keep ? stage.project : undefined };
}
