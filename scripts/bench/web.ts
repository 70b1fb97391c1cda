import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { createInterface } from "node:readline";
import { promisify } from "node:util";
import { type Browser, chromium } from "playwright-core";
import { findProgram } from "../../engine/system/process/programs.ts";
import { ENV, ms, printTable, quantile } from "./measure.ts";
import { BenchTeam, CLI } from "./teams.ts";

const ROUNDS = 11;

/** Playwright's own waits back off to half a second. This one looks on every frame. */
const shows = (text: string): string => `document.querySelector("main")?.textContent.includes(${JSON.stringify(text)})`;

export async function serve(team: BenchTeam): Promise<{ url: string; stop(): void }> {
  const child = spawn(process.execPath, [CLI, "ui", "--port", "0", "--json"], {
    cwd: team.folder,
    env: ENV,
    stdio: ["ignore", "pipe", "inherit"],
  });
  const [line] = await once(createInterface({ input: child.stdout }), "line");
  return { url: JSON.parse(line).url as string, stop: () => child.kill() };
}

/** From asking for the address to the view on screen, with a server that has answered nothing yet and an empty tab. */
async function firstView(browser: Browser, team: BenchTeam, view: string, text: string): Promise<number> {
  const [{ url, stop }, page] = await Promise.all([serve(team), browser.newPage({ bypassCSP: true })]);
  try {
    const started = performance.now();
    await page.goto(`${url}#/${view}`, { waitUntil: "commit" });
    await page.waitForFunction(shows(text));
    return performance.now() - started;
  } finally {
    stop();
    await page.close();
  }
}

/** From the time in a record that another process wrote to the frame that shows it. */
async function changes(browser: Browser, team: BenchTeam, view: string): Promise<number[]> {
  const [{ url, stop }, page] = await Promise.all([serve(team), browser.newPage({ bypassCSP: true })]);
  try {
    await page.goto(`${url}#/${view}`);
    await page.waitForFunction(shows("T-0001"));
    const delays: number[] = [];
    for (let round = 0; round < ROUNDS; round++) {
      const title = `New on the ${view} ${round}.`;
      const seen = page.waitForFunction(`${shows(title)} && Date.now()`);
      const add = [CLI, "task", "add", "developer", title, "--priority", "P0"];
      await promisify(execFile)(process.execPath, add, { cwd: team.folder, env: ENV });
      const shownAt = Number(await (await seen).jsonValue());
      const { records } = JSON.parse(team.teamwork("ledger", "show", "--tail", "1", "--json"));
      delays.push(shownAt - Date.parse(records[0].at));
    }
    return delays;
  } finally {
    stop();
    await page.close();
  }
}

/** Scrolls a part of the page for 120 frames, and gives how long each took. */
const scrolling = (part: string, step: number): string => `(async () => {
  const frames = [];
  for (let last = performance.now(); frames.length < 120; ) {
    ${part}.scrollBy(0, ${step});
    await new Promise(requestAnimationFrame);
    frames.push(-last + (last = performance.now()));
  }
  return frames;
})()`;

async function largeViews(browser: Browser, folder: string): Promise<void> {
  const team = new BenchTeam(join(folder, "web-large"));
  const log = join(team.tree, "Runtime/Logs/Developer1.log");
  mkdirSync(dirname(log), { recursive: true });
  writeFileSync(log, `${"One line of a long run, with some more words in it.\n".repeat(1_000_000)}The end.\n`);
  team.addOpenTasks(1);
  team.teamwork("task", "next", "developer-1");
  const { worktree } = JSON.parse(team.teamwork("branch", "start", "T-0001", "--by", "developer-1", "--json")).task;
  for (let at = 0; at < 500; at++)
    writeFileSync(join(worktree, `part${at}.js`), `export const part = ${at};\n`.repeat(60));
  team.teamwork("commit", "--task", "T-0001", "--by", "developer-1", "--all");
  const rows: string[][] = [];
  for (const [name, view, text, part, step] of [
    ["A transcript of 50 MB", "lane?id=developer-1", "The end.", 'document.querySelector("[role=log]")', -200],
    ["A diff of 500 files", "task?id=T-0001", "export const part", "window", 200],
  ] as const) {
    const [{ url, stop }, page] = await Promise.all([serve(team), browser.newPage({ bypassCSP: true })]);
    try {
      const first = await firstView(browser, team, view, text);
      await page.goto(`${url}#/${view}`);
      await page.waitForFunction(shows(text));
      const frames = await page.evaluate<number[]>(scrolling(part, step));
      rows.push([name, ...[first, quantile(frames, 0.5), quantile(frames, 0.95)].map(ms)]);
    } finally {
      stop();
      await page.close();
    }
  }
  printTable("Large views in Chromium", ["View", "First view", "A frame, scrolling", "95th percentile"], rows);
}

export async function inBrowser(folder: string): Promise<void> {
  const executablePath = findProgram("chromium", process.env);
  if (!executablePath) throw new Error("This suite needs `chromium` on the PATH.");
  const browser = await chromium.launch({ executablePath });
  const rows: string[][] = [];
  try {
    for (const size of [100, 10_000]) {
      const team = new BenchTeam(join(folder, `web-${size}`));
      team.addOpenTasks(size);
      for (const view of ["overview", "board"]) {
        const firsts: number[] = [];
        for (let round = 0; round < ROUNDS; round++) firsts.push(await firstView(browser, team, view, "T-0001"));
        const figures = [firsts, await changes(browser, team, view)].flatMap((each) => [
          quantile(each, 0.5),
          quantile(each, 1),
        ]);
        rows.push([size.toLocaleString("en"), view, ...figures.map(ms)]);
      }
    }
    printTable(
      "The board in Chromium",
      ["Open tasks", "View", "First view", "Slowest", "A change shows", "Slowest"],
      rows,
    );
    await largeViews(browser, folder);
  } finally {
    await browser.close();
  }
}
