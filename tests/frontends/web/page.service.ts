import { readdirSync } from "node:fs";
import { createInterface } from "node:readline";
import { expect, onTestFinished, test } from "vitest";
import { Project, team } from "../../support/project.ts";
import { faintText, open, press } from "./browser.ts";
import { LOOPING_WORKFLOW, printing, serve } from "./served.ts";

const MARKUP = `<img src=x onerror="window.ran=1"><script>window.ran=1</script><b>bold</b>`;

test("every view shows markup as text, readably, in both themes and at phone width", { timeout: 300_000 }, async () => {
  const project = await team();
  await project.ok("brief", "add", MARKUP);
  await project.ok("ask", `${MARKUP}?`);
  await project.ok("answer", "Q-0001", MARKUP);
  project.write(project.tree("Runtime/Logs/Developer1.log"), `${MARKUP}\n$ ${MARKUP}\n  ${MARKUP}\n`);
  await project.land({ "a.html": `${MARKUP}\n` }, { title: MARKUP, flags: ["--body", MARKUP] });
  await project.submit({ "b.txt": "b\n" }, { title: MARKUP });
  await project.ok(
    "task",
    "add",
    "developer",
    `${MARKUP} ${"long".repeat(200)}`,
    "--deps",
    "T-0002",
    "--priority",
    "P0",
  );
  await project.ok("ask", MARKUP, "--option", MARKUP, "--recommend", MARKUP);
  await project.ok("redline", "record", "tester-1", MARKUP);
  await project.ok("criteria", "add", MARKUP, "--owner", "developer", "--check", "test -e .git");
  await project.ok("dispute", "open", MARKUP, "--by", "developer-2", "--against", "reviewer-2", "--evidence", MARKUP);
  project.write("flow.yaml", LOOPING_WORKFLOW);
  await project.exits(4, "workflow", "run", "flow.yaml");
  const items = [
    { text: MARKUP, href: "javascript:window.ran=1", status: "ok" },
    { text: "Site", href: "https://example.invalid/" },
  ];
  project.configure({
    Panels: [
      { Title: "Own", Command: printing({ items }) },
      { Title: "Broken", Command: ["false"] },
    ],
  });
  const { url } = await serve(project);
  const views = {
    overview: [MARKUP, "The command failed with exit 1.", "Site"],
    board: [MARKUP],
    "task?id=T-0001": [MARKUP, "Landed as", "Round 1", "a.html"],
    briefs: [MARKUP],
    "brief?id=1": [MARKUP, "You asked"],
    "report?id=1": ["There is no report."],
    "lane?id=developer-1": [MARKUP],
    answers: [MARKUP],
    teams: ["Shop"],
    graph: [MARKUP, "Critical path, 2 tasks"],
    timeline: ["developer-1", "Idle"],
    proofs: [MARKUP, "unproved", "missing"],
    reviews: [MARKUP],
    disputes: [MARKUP],
    workflows: ["until-green"],
    "workflow?id=W-0001": ["×3", "visit 2"],
    usage: ["No lane has run yet."],
    ledger: [MARKUP, "intact"],
    "task?id=T-0099": ["There is no task T-0099."],
  };

  for (const [colorScheme, width] of [
    ["light", 375],
    ["dark", 1280],
  ]) {
    const { page, faults } = await open(url, { colorScheme, viewport: { width, height: 800 } });
    for (const [view, texts] of Object.entries(views)) {
      await page.goto(`${url}#/${view}`);
      for (const text of texts) await page.locator("main").getByText(text).first().waitFor();
      if (view.includes("T-0001")) {
        await page.locator(".tray").scrollIntoViewIfNeeded();
        await page.locator(".line.added").getByText(MARKUP).waitFor();
      }
      expect(
        await page
          .locator("main :is(img, script, b, a[href]:not([href^='#/'], [href^='/?token='], [href^='https://']))")
          .count(),
        view,
      ).toBe(0);
      expect(await page.evaluate(() => document.documentElement.scrollWidth), view).toBe(width);
      expect(await page.evaluate(faintText), view).toEqual([]);
    }
    expect(await page.evaluate(() => window.ran)).toBeUndefined();
    expect(faults).toEqual([]);
  }
});

test("a person answers, closes a red line and stops a lane in place, and loses no typing to a change", async () => {
  const project = await team();
  await project.ok("ask", "Which colour?");
  await project.ok("redline", "record", "developer-1", "It drops a table.");
  const { url, stop } = await serve(project);
  const { page, faults } = await open(url);

  await page.getByLabel("Your answer to Q-0001").fill("Teal");
  await project.ok("ask", "Which size?", "--option", "Small", "--option", "Large");
  await page.getByRole("button", { name: "Large", exact: true }).click();
  await page.getByLabel("Your answer to Q-0002").waitFor({ state: "detached" });
  await page.getByLabel("Your answer to Q-0001").press("Enter");
  await page.getByLabel("Your decision on RL-0001").fill("Take a backup first.");
  await page.getByRole("button", { name: "Close the line" }).click();
  await page.getByText("Questions and red lines appear here.").waitFor();
  await page.getByRole("button", { name: "Stop developer-2" }).click();
  await press(page, "Start developer-2");
  await page.getByRole("button", { name: "Stop developer-2" }).waitFor();

  expect(project.events("question.answered")).toMatchObject([
    { text: "Large", relayed: false },
    { text: "Teal", relayed: false },
  ]);
  expect(project.events("redline.closed")).toMatchObject([{ reason: "Take a backup first." }]);
  expect([...project.events("lane.stopped"), ...project.events("lane.resumed")]).toHaveLength(2);
  await stop();
  await page.getByText("The board's server does not answer.").waitFor();
  expect(faults).toEqual([]);
});

test("by keyboard alone a task is added, found and raised, and the search can be bookmarked", async () => {
  const project = await team();
  await project.ok("task", "add", "tester", "Other work");
  const { page } = await open((await serve(project)).url);
  await page.getByText("Why it has not stopped").waitFor();
  await page.locator(".team").getByText("Shop").waitFor();

  await page.keyboard.press("n");
  await page.keyboard.type("Handle 1 coupon");
  await page.getByLabel("Waits for").fill("T-0042");
  await page.keyboard.press("Enter");
  await page.getByRole("alert").getByText("T-0042").first().waitFor();
  await page.getByLabel("Waits for").fill("T-0001");
  await page.keyboard.press("Enter");
  await page.getByRole("dialog").waitFor({ state: "hidden" });

  await page.keyboard.press("/");
  await page.locator("[type=search]:focus").waitFor();
  await page.keyboard.type("coupon");
  await page.reload();
  await page.locator(".card").waitFor();
  expect(await page.locator(".card .title").allTextContents()).toEqual(["Handle 1 coupon"]);

  await page.locator(".card .title").press("Enter");
  await page.getByRole("button", { name: "P0" }).press("Enter");
  await page.locator("[aria-current=true]").getByText("P0").waitFor();
  expect((await project.ok("task", "show", "T-0002")).task).toMatchObject({
    role: "developer",
    priority: "P0",
    deps: ["T-0001"],
  });
});

test("the demo is shown live up to its STOP, and is cleared away when interrupted", { timeout: 300_000 }, async () => {
  const user = new Project();
  const { child, done } = user.start("demo", "--ui", { env: { TMPDIR: user.root } });
  onTestFinished(() => child.kill());
  const lines = createInterface({ input: child.stdout });
  const told = (start) => new Promise((resolve) => lines.on("line", (line) => line.startsWith(start) && resolve(line)));
  const [begun, ended] = [told("Watch it live"), told("The board stays")];
  const { page, faults } = await open(/http\S+/.exec(await begun)[0]);

  await page
    .getByRole("region", { name: "Lanes" })
    .getByRole("cell", { name: "running", exact: true })
    .first()
    .waitFor();
  await ended;
  await page.getByText("Why it has stopped").waitFor();
  await page.getByRole("region", { name: "On main" }).getByText("feat: add the command line").waitFor();
  await page.getByRole("link", { name: "Usage" }).click();
  await page.getByRole("region", { name: "By task" }).getByText("Add the command line").waitFor();
  expect(faults).toEqual([]);

  child.kill("SIGINT");
  expect(await done).toMatchObject({ exit: 0, stdout: expect.stringMatching(/^STOP after .* 4 tasks landed/m) });
  expect(readdirSync(user.root).filter((name) => name.startsWith("teamwork-demo-"))).toEqual([]);
});
