import { once } from "node:events";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { packageFile } from "../../system/package.ts";
import type { PanelSettings } from "../../team/settings.ts";
import { shellWord } from "../../text.ts";
import type { Board } from "../web/server.ts";
import { DemoProject } from "./project.ts";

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
Watch for a false "2 passed" that is caught, a test that is rewritten to fit a mistake, a failed review that is
reworked, and a branch that passes alone and fails once merged.

$ teamwork run "${BRIEF}"
`;

/** Creates the team before the run starts, so that the board has one to show, and adds a demo panel. */
async function openBoard(demo: DemoProject): Promise<Board> {
  const { tree } = await demo.teamwork(["init", "--roster", "core"]);
  const Command = [process.execPath, packageFile("templates", "demo", "panel.js")];
  const Panels: PanelSettings[] = [{ Title: "On main", Command, RefreshSeconds: 2 }];
  const path = join(tree, "Settings.json");
  writeFileSync(path, JSON.stringify({ ...JSON.parse(readFileSync(path, "utf8")), Panels }, null, 2));
  return (await import("../web/server.ts")).serveBoard({ cwd: demo.project, env: demo.env });
}

export async function runDemo(
  { keep, ui }: { keep?: boolean; ui?: boolean },
  narrate: (line: string) => void,
): Promise<DemoResult> {
  const started = Date.now();
  const demo = new DemoProject();
  narrate(PROLOGUE);
  await demo.build();
  const lane = [process.execPath, packageFile("templates", "demo", "lane.js")].map(shellWord).join(" ");
  const board = ui ? await openBoard(demo) : undefined;
  if (board) narrate(`Watch it live at ${board.url}\n`);
  const paced = board ? `sleep ${PACE_SECONDS}; ${lane}` : lane;
  const run = ["run", BRIEF, "--host", "command", "--lane-command", paced, "--max-runs", "40"];
  const { report, verdict } = await demo.teamwork(run, narrate).catch(async (error) => {
    await board?.close();
    throw error;
  });
  narrate(`\n${report}`);

  const [{ records }, { total: landed }] = await Promise.all([
    demo.teamwork(["ledger", "verify"]),
    demo.teamwork(["archive"]),
  ]);
  const seconds = Math.round((Date.now() - started) / 100) / 10;
  if (board) {
    const interrupted = Promise.race([once(process, "SIGINT"), once(process, "SIGTERM")]);
    narrate(`The board stays at ${board.url} until Ctrl-C.`);
    await interrupted;
    await board.close();
  }
  if (!keep) demo.remove();
  return { verdict, landed, records, seconds, project: keep ? demo.project : undefined };
}
