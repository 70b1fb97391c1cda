import { once } from "node:events";
import { createServer } from "node:http";
import { setTimeout as sleep } from "node:timers/promises";
import { expect, test } from "vitest";
import { until } from "../../agents/supervisor/scripted.ts";
import { repository, team } from "../../support/project.ts";
import { open, press, region, sees } from "./browser.ts";
import { serve } from "./served.ts";

const LONG = { timeout: 180_000 };

async function clickTwice(page, button) {
  await sleep(650);
  const { x, y, width, height } = await button.boundingBox();
  await page.mouse.click(x + width / 2, y + height / 2);
  await sleep(250);
  await page.mouse.click(x + width / 2 + 2, y + height / 2);
}

async function addMany(project, count) {
  const drafts = Array.from({ length: count }, (_, at) =>
    JSON.stringify({ role: "developer", title: `Task ${at + 1}` }),
  );
  await project.ok("task", "add", "--from", "-", { input: drafts.join("\n") });
}

test("a double click is one action, whatever comes under the pointer", LONG, async () => {
  const project = await team();
  for (const text of ["First?", "Other?"]) await project.ok("ask", text, "--option", "yes", "--option", "no");
  await project.ok("task", "add", "developer", "Pay");
  const { url } = await serve(project);
  const { page } = await open(url);

  await clickTwice(page, page.getByRole("button", { name: "yes" }).first());
  await clickTwice(page, page.getByRole("button", { name: "Stop tester" }));
  await page.getByRole("button", { name: "Start tester" }).waitFor();
  await page.goto(`${url}#/task?id=T-0001`);
  await clickTwice(page, page.getByRole("button", { name: "P0" }));
  await sees(region(page, "History"), "sets its priority to P0");

  const counts = ["question.answered", "lane.stopped", "lane.resumed", "task.changed"].map(
    (type) => project.events(type).length,
  );
  expect(counts).toEqual([1, 1, 0, 1]);
});

test("a question that slides under a resting pointer is not answered unread", LONG, async () => {
  const project = await team();
  for (const text of ["First?", "Other?"]) await project.ok("ask", text, "--option", "yes", "--option", "no");
  const { page } = await open((await serve(project)).url);
  await page.getByRole("button", { name: "yes" }).first().hover();
  const click = () => page.mouse.down().then(() => page.mouse.up());
  // The page's clock stands still, so that the click is as quick as a person's on any machine.
  await page.evaluate(() => {
    globalThis.time = 1;
    performance.now = () => globalThis.time;
  });

  await project.ok("ask", "withdraw", "Q-0001", "--reason", "Found out");
  await region(page, "Needs you").getByText("First?").waitFor({ state: "detached" });
  await click();
  await sleep(700);
  expect(project.events("question.answered")).toEqual([]);

  await page.evaluate(() => {
    globalThis.time += 1000;
  });
  await click();
  await until(() => project.events("question.answered").length === 1);
});

test(
  "a suspended server reads as offline however far the page is scrolled, and the page outlasts a stranger on its port",
  LONG,
  async () => {
    const project = await team();
    await addMany(project, 90);
    const { url, port, child, stop } = await serve(project);
    const { page } = await open(`${url}#/board?status=todo`, { viewport: { width: 375, height: 700 } });
    const banner = page.getByRole("alert").getByText("Offline.");
    await page.getByText("Task 90").scrollIntoViewIfNeeded();

    child.kill("SIGSTOP");
    await banner.waitFor();
    expect((await banner.boundingBox()).y).toSatisfy((y) => y >= 0 && y < 100);
    child.kill("SIGCONT");
    await banner.waitFor({ state: "detached" });

    await stop();
    const stranger = createServer((_, response) => response.writeHead(401).end('{"error": {"message": "Who?"}}'));
    await once(stranger.listen(port, "127.0.0.1"), "request");
    await page.getByRole("link", { name: "Usage" }).click();
    stranger.close().closeAllConnections();
    await serve(project, "--port", String(port));
    await sees(page, "No lane has run yet.");
    await expect.poll(() => page.getByRole("alert").count(), { timeout: 10_000 }).toBe(0);
  },
);

test("typing is kept, a form starts afresh, and an Add whose reply was cut is not done twice", LONG, async () => {
  const project = await team();
  await project.ok("criteria", "add", "It looks right", "--owner", "developer", "--manual");
  const { page } = await open((await serve(project)).url);
  const reason = page.getByLabel("Your answer to AC-1");

  await reason.fill("  ");
  await press(page, "Answer");
  expect(await page.getByRole("alert").textContent()).toBe("Type your answer first. ");
  await reason.fill("The logo is cut off");
  await page.getByRole("link", { name: "Usage" }).click();
  await page.goBack();
  await press(page, "no");
  await page.getByRole("link", { name: "Proofs" }).click();
  await sees(region(page, "Criteria"), "You answered: no: The logo is cut off");

  await page.route("**/api/actions*", (route) => route.fetch().then(() => route.abort()), { times: 1 });
  await press(page, "Add a task");
  await page.getByLabel("Title").fill("Pay");
  await page.getByLabel("Role").selectOption("tester");
  await page.getByLabel("Priority").selectOption("P1");
  await press(page, "Add");
  await sees(page, "No reply came.");
  await press(page, "Add");
  await page.getByRole("dialog").waitFor({ state: "detached" });
  expect(project.events("task.added")).toMatchObject([{ role: "tester", priority: "P1" }]);
  await press(page, "Add a task");
  expect(await Promise.all(["Title", "Role", "Priority"].map((label) => page.getByLabel(label).inputValue()))).toEqual([
    "",
    "developer",
    "",
  ]);
});

test("the next page opens at its top, Back at the old place, and Escape leaves the search box", LONG, async () => {
  const project = await team();
  await addMany(project, 200);
  const { page } = await open(`${(await serve(project)).url}#/board?status=todo`, {
    viewport: { width: 375, height: 700 },
  });
  const place = () => page.evaluate(() => scrollY);

  await page.getByRole("link", { name: "Next" }).click();
  await sees(page, "Page 2 of 3");
  await expect.poll(place).toBe(0);
  await page.getByText("Task 150").scrollIntoViewIfNeeded();
  const left = await place();
  await page.getByText("Task 150").click();
  await sees(page, "The title is the whole assignment.");
  await page.goBack();
  await expect.poll(place, { timeout: 5000 }).toBe(left);

  await page.keyboard.press("/");
  await page.keyboard.type("15");
  await page.keyboard.press("Escape");
  await page.keyboard.press("9");
  await sees(page, "No lane has run yet.");
});

test(
  "what went wrong is shown: a self-check's note, a red line, a ruled dispute, a failed proof, a damaged ledger",
  LONG,
  async () => {
    const project = await team();
    await project.ok(
      "criteria",
      "add",
      "It has its notes",
      "--owner",
      "developer",
      "--check",
      "grep Shop README.md || cat gone",
      "--holds",
    );
    const task = await project.begin();
    await project.run("selfcheck", task.id, "--by", task.owner, "--result", "fail", "--note", "The parser is wrong.");
    await project.ok("redline", "record", "developer-2", "It drops a table.");
    await project.ok(
      "dispute",
      "open",
      "Tabs",
      "--by",
      "developer-1",
      "--against",
      "reviewer-1",
      "--evidence",
      "They align.",
    );
    await project.ok("dispute", "round", "D-0001", "--by", "reviewer-1", "--text", "Spaces are the rule.");
    await project.ok("dispute", "escalate", "D-0001", "--by", "developer-1", "--reason", "We go in circles.");
    await project.ok("dispute", "propose", "D-0001", "--by", "ceo", "--decision", "Spaces.");
    for (const by of project.events("dispute.escalated")[0].tribunal)
      await project.run("dispute", "sign", "D-0001", "--by", by);
    await project.run("dispute", "resolve", "D-0001", "--by", "ceo");
    project.commit({ "README.md": "Broken\n" });
    await project.run("criteria", "verify", "AC-1");
    project.configure({
      Panels: Array.from({ length: 6 }, (_, at) => ({ Title: `Slow ${at}`, Command: ["sleep", `2${at}`] })),
    });
    const { url } = await serve(project);
    const { page } = await open(url, { timezoneId: "Asia/Tokyo" });

    await region(page, "Lanes")
      .getByRole("row", { name: /developer-2 red line/ })
      .waitFor();
    await sees(region(page, "Slow 5"), "Its command is running.");
    const hour = String((new Date(project.records().at(-1).at).getUTCHours() + 9) % 24).padStart(2, "0");
    const views = {
      board: ["sent back"],
      [`task?id=${task.id}`]: ["self-check failed", "The parser is wrong."],
      disputes: ["They align.", "Spaces are the rule.", "We go in circles.", "Ruling: Spaces."],
      ledger: [new RegExp(`^[\\d-]+ ${hour}:`)],
      timeline: ["GMT+9"],
      proofs: [/fails at \w+; tests not counted; run by/],
    };
    for (const [view, texts] of Object.entries(views)) {
      await page.goto(`${url}#/${view}`);
      for (const text of texts) await sees(page.locator("main"), text);
    }
    await page.getByText("It has its notes").click();
    await sees(region(page, "After"), "gone: No such file");

    project.write(project.tree("Ledger.jsonl"), project.read(project.tree("Ledger.jsonl")).replace("Tabs", "Tubs"));
    for (const view of ["usage", "timeline", "teams", "lane?id=ceo"]) {
      await page.goto(`${url}#/${view}`);
      await sees(page.getByRole("alert"), "ledger restore");
    }
  },
);

test("a graph of 2,000 tasks is fitted, zoomed, and shows what holds up the task that is chosen", LONG, async () => {
  const project = await team();
  const drafts = Array.from({ length: 2000 }, (_, at) => ({
    role: "developer",
    title: `Task ${at + 1}`,
    key: `k${at}`,
    deps: at > 0 ? [`k${at - 1}`] : [],
  }));
  await project.ok("task", "add", "--from", "-", { input: drafts.map((draft) => JSON.stringify(draft)).join("\n") });
  const { page, faults } = await open(`${(await serve(project)).url}#/graph`);
  const picture = () => page.locator(".diagram > div").boundingBox();

  const [fitted, frame] = [await picture(), await page.locator(".diagram").boundingBox()];
  expect([fitted.width <= frame.width + 1, fitted.height <= frame.height + 1]).toEqual([true, true]);
  for (let click = 0; click < 2; click++) await page.getByRole("button", { name: "Zoom in" }).click();
  expect((await picture()).width).toBeCloseTo(fitted.width * 2.25, 0);
  await press(page, "Fit");
  expect(await picture()).toEqual(fitted);

  await page.getByLabel("Choose a task").fill("1900");
  await page.keyboard.press("Enter");
  await sees(region(page, "What holds it up"), "Task 1899");
  expect((await page.locator(".node[aria-current=true]").boundingBox()).width).toBeGreaterThan(100);
  expect(faults).toEqual([]);
});

test("a hidden tab counts what waits in every team, and notifies of it", LONG, async () => {
  const [shop, blog] = [await team(), repository({ name: "blog" })];
  blog.env = shop.env;
  await blog.ok("init");
  await shop.ok("ask", "Known already?");
  const { url } = await serve(shop);
  const { page } = await open("about:blank");
  await page.addInitScript(() => {
    Object.defineProperty(document, "hidden", { value: true });
    window.shown = [];
    window.Notification = class {
      static permission = "granted";
      constructor(title, { body }) {
        window.shown.push(`${title}: ${body}`);
      }
    };
  });
  await page.goto(url);
  await until(async () => (await page.title()) === "(1) Overview · Shop · teamwork");

  await blog.ok("ask", "Which font?");
  await until(async () => (await page.title()).startsWith("(2) "));
  expect(await page.evaluate(() => window.shown)).toEqual(["teamwork: Blog: Which font?"]);
  await page.getByRole("link", { name: /^Teams/ }).click();
  await page.getByRole("link", { name: "Blog" }).click();
  await sees(region(page, "Needs you"), "Which font?");
});
