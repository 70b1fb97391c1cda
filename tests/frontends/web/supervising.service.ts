import { appendFileSync } from "node:fs";
import glob from "fast-glob";
import { expect, onTestFinished, test } from "vitest";
import { script, scripted, until } from "../../agents/supervisor/scripted.ts";
import { sharedTeam } from "../../delivery/shared/clones.ts";
import { BACKENDS, expectSeen, inBoxes } from "../../sandbox/boxed.ts";
import { Cluster } from "../../support/cluster.ts";
import { team } from "../../support/project.ts";
import { open, press, region, sees } from "./browser.ts";
import { serve } from "./served.ts";

const LONG = { timeout: 300_000 };

const SHOP = {
  plan: `first planned || exec teamwork task set T-0001 --title "Greet in French"
    teamwork gates add test --command 'ls README.md'
    teamwork criteria add "It greets" --owner developer --check 'cat greet.js'
    teamwork task add developer "Greet"`,
  work: `if first worked; then
      echo "Thinking about the greeting"
      until teamwork inbox --ack | grep Bonjour; do sleep 0.1; done
      echo 'const greeting = "Bonjour";' > greet.js; mkdir tests; echo "// It greets." > tests/greet.test.js
    else printf '%s\\n' "$packet" | grep -o 'Export it' | sed 's,^,// ,' >> greet.js; fi
    submit`,
};

async function onPostgres() {
  const cluster = await Cluster.create();
  onTestFinished(() => cluster.remove());
  return sharedTeam(cluster.database());
}

/** The board only ever starts a lane command that a terminal has given before. */
async function remembering(project, lanes) {
  script(project, lanes);
  await project.up();
  await project.ok("down");
  return project;
}

test.each([
  ["files", () => team({ agents: "ceo,developer,reviewer" })],
  ["PostgreSQL", onPostgres],
])("on %s a person takes a brief from its first word to its report", LONG, async (_, make) => {
  const project = await make();
  project.configure({ RequireApproval: true });
  await remembering(project, SHOP);
  const { page, faults } = await open((await serve(project)).url);
  const needsYou = region(page, "Needs you");

  await press(page, "New brief");
  await page.getByLabel("What you want").fill("Greet the customer");
  await page.getByLabel("Its work goes").selectOption("branch");
  await page.getByLabel("Branch", { exact: true }).fill("greeting");
  await page.getByLabel("Cost, in dollars").fill("12,50");
  await press(page.getByRole("dialog"), "Start");
  await sees(region(page, "Team"), "of $12.50");

  await needsYou.getByPlaceholder("Or say what to change").fill("Do it in French.");
  await press(needsYou, "Ask for changes");
  await sees(needsYou, "Greet in French");
  await expect.poll(() => page.title()).toMatch(/^\(1\) Overview/);
  await press(needsYou, "Approve the plan");

  await region(page, "Lanes")
    .getByRole("row", { name: /running.*T-0001/ })
    .getByRole("link")
    .first()
    .click();
  await sees(page.getByRole("log"), "Thinking about the greeting");
  await page.getByLabel(/^Your message to/).fill("Say Bonjour.");
  await press(page, "Send");
  await sees(page.getByRole("log"), "Say Bonjour.");
  await sees(region(page, "Message"), /^read$/);

  await page.getByRole("link", { name: /^Overview/ }).click();
  await needsYou.getByRole("link", { name: "Read its diff" }).click();
  await sees(region(page, "Changes to tests"), "tests/greet.test.js");
  await page.locator(".tray").scrollIntoViewIfNeeded();
  await region(page, "Other changes").locator(".word-keyword").getByText("const").waitFor();
  await press(region(page, "Other changes"), "Comment on added line 1");
  await page.getByLabel("Comment on greet.js:1", { exact: true }).fill("Export it");
  await page.reload();
  await press(page, "Send 1 comment");
  await page.getByRole("link", { name: "1 → 2" }).click();
  await sees(region(page, "Diff"), "1 file, +1 −0");
  await press(page, "Approve and land");

  await page.getByRole("link", { name: /^Overview/ }).click();
  await page.getByRole("link", { name: "Read the report" }).click();
  await page.getByRole("heading", { name: "Evidence" }).waitFor();
  await page.locator(".report").getByRole("link", { name: /^R-/ }).first().click();
  await sees(page.locator("pre"), "// Export it");
  await page.getByRole("link", { name: "Proofs" }).click();
  await region(page, "Criteria").getByText("It greets").click();
  await sees(region(region(page, "Criteria"), "Before the work"), "No such file");
  await sees(region(region(page, "Criteria"), "After"), 'const greeting = "Bonjour"');
  await region(page, "Gates").getByText("ls README.md").click();
  await region(region(page, "Gates"), "After").locator("pre").getByText("README.md").waitFor();

  await page.getByRole("link", { name: /^Overview/ }).click();
  await press(page, "Pause the team");
  await press(page, "Resume the team");
  await press(page, "Stop the team");
  await page.getByRole("button", { name: "Start the team" }).waitFor();
  expect(project.git("show", "greeting:greet.js")).toBe('const greeting = "Bonjour";\n// Export it');
  expect(project.git("ls-files")).not.toContain("greet.js");
  expect(faults).toEqual([]);
});

test("a person edits, frees, drops, tries and reverts tasks, and corrects an answer", LONG, async () => {
  const project = await team();
  const serving = `require("http").createServer((_, out) => out.end("The shop")).listen(0, "127.0.0.1", function () { console.log("On http://127.0.0.1:" + this.address().port) })`;
  project.configure({ Worktree: { DevCommand: `node -e '${serving}'` } });
  onTestFinished(() => project.run("dev", "--stop"));
  await project.land({ "a.txt": "a\n" });
  const task = await project.begin();
  await project.ok(
    "task",
    "handback",
    task.id,
    "--by",
    task.owner,
    "--reason",
    "Which format?",
    "--option",
    "CSV",
    "--option",
    "JSON",
    "--recommend",
    "CSV",
  );
  await project.ok("ask", "Which colour?", "--option", "Red", "--option", "Blue");
  await project.ok("answer", "Q-0001", "Red");
  const { url } = await serve(project);
  const { page } = await open(url);
  const details = region(page, "Details");

  await press(page, "JSON");
  await page.getByRole("link", { name: "Your answers" }).click();
  await press(page, "Correct Q-0001");
  await press(page, "Blue");
  await page.locator("strong").getByText("Blue").waitFor();

  await page.goto(`${url}#/task?id=${task.id}`);
  await press(page, "Edit");
  await page.getByLabel("Title").fill("Export as JSON");
  await press(page, "Save");
  await sees(region(page, "History"), "ceo sets its title to Export as JSON");
  await press(page, "Run it");
  const product = await page.getByRole("link", { name: /^Open http/ }).getAttribute("href");
  expect(await (await fetch(product)).text()).toBe("The shop");
  await press(page, "Stop it");
  await project.ok("task", "set", task.id, "--status", "blocked", "--reason", "Not yet.");
  await press(page, "Unblock");
  await sees(details, "todo");
  for (const [id, verb, standing] of [
    [task.id, "Drop", "dropped"],
    ["T-0001", "Revert", "reverted"],
  ]) {
    await page.goto(`${url}#/task?id=${id}`);
    await press(page, verb);
    await press(page, `${verb} it`);
    await sees(page, "Say why first.");
    await page.getByLabel("Why").fill("We changed our mind.");
    await press(page, `${verb} it`);
    await sees(details, standing);
  }
  expect(project.git("ls-files")).toBe("README.md");
  expect(project.events("decision.added")[0].text).toBe("JSON");
});

test("two slow lanes both stop, and a dead supervisor's run is a bar that has ended", LONG, async () => {
  const project = await scripted(
    { work: "trap '' TERM; await never" },
    { agents: "ceo,developer,developer,developer,reviewer" },
  );
  for (const title of ["One", "Two", "Three"]) await project.ok("task", "add", "developer", title);
  const supervisor = project.start("run", ...project.host).child;
  onTestFinished(() => supervisor.kill("SIGKILL"));
  await until(() => project.runs().length === 3);
  const { url, view } = await serve(project);
  const { page } = await open(url);

  for (const lane of [1, 2]) await page.getByRole("button", { name: `Stop developer-${lane}` }).click();
  await until(() => project.events("lane.ended").length === 2);
  supervisor.kill("SIGKILL");
  await page.getByRole("link", { name: "Timeline" }).click();
  await page.locator(".span.lost").waitFor();
  expect(await page.locator(".span.waited").count()).toBe(2);
  const lost = async () => (await view("timeline")).lanes.find(({ name }) => name === "developer-3").spans[0];
  const before = await lost();
  await page.locator(".span.lost").click();
  await sees(page.getByRole("log"), "L-0003 command work");

  await project.ok("stop", "developer-3");
  await project.up();
  await until(() => project.events("lane.ended").length === 3);
  expect(await lost()).toMatchObject({ trouble: "lost", from: before.from, to: expect.closeTo(before.to, -1) });
  await project.ok("down");
  await project.begin({ lane: "developer-1", title: "By hand" });
  expect((await view("timeline")).lanes.find(({ name }) => name === "developer-1").spans.at(-1).task).toBe("T-0004");
});

test("of a transcript of 50 MB and a diff of 500 files, only what is near the screen is drawn", LONG, async () => {
  const project = await team();
  const log = project.tree("Runtime/Logs/Developer1.log");
  project.write(
    log,
    Array.from({ length: 1_000_000 }, (_, at) => `Line ${at} of a long run, with a few more words.\n`).join(""),
  );
  const files = Array.from({ length: 500 }, (_, at) => [
    `src/part${1000 + at}.js`,
    `export const part = ${at};\n`.repeat(30),
  ]);
  const task = await project.submit(Object.fromEntries(files));
  const { url } = await serve(project);
  const { page, faults } = await open(`${url}#/lane?id=developer-1`);
  const transcript = page.getByRole("log");
  const shown = async () => (await transcript.textContent()).match(/(?<=Line )\d+/g).map(Number);

  await sees(transcript, "Line 999999 of");
  appendFileSync(log, "And one more.\n");
  await sees(transcript, "And one more.");
  await transcript.hover();
  await until(async () => (await page.mouse.wheel(0, -20_000)) ?? (await shown())[0] < 994_000);
  const held = await shown();
  expect(held).toEqual(held.map((_, at) => held[0] + at));
  expect(held.length).toBeLessThan(3000);
  await page.getByRole("slider").fill("0");
  await sees(transcript, "Line 0 of");
  await press(page, "Follow");
  await sees(transcript, "And one more.");

  await page.goto(`${url}#/task?id=${task.id}`);
  await page.getByText("src/part1499.js").scrollIntoViewIfNeeded();
  await sees(page.locator(".line"), "export const part = 499;");
  expect(await page.locator(".line").count()).toBeLessThan(600);
  expect(faults).toEqual([]);
});

test("a boxed lane cannot act as the person, who allows what its sandbox refused", LONG, async () => {
  const project = await team({ agents: "ceo,developer,reviewer" });
  const { url, token, port } = await serve(project);
  const [file] = await glob("**/Board/Token", { cwd: project.folder, absolute: true, dot: true });
  expect(project.read(file)).toContain(token);
  inBoxes(project, BACKENDS[0], {
    work: `see token cat ${file}
      see action curl -sf --noproxy '*' -d '{"command":"down","input":{}}' http://127.0.0.1:${port}/api/actions
      see approval teamwork answer $task yes --by user
      see start teamwork up Another
      test -e once && curl -s http://fixtures.invalid/; touch once`,
  });
  await project.ok("task", "add", "developer", "Make it");

  for (const sandbox of ["network", "on"]) {
    await project.supervise(4, { sandbox, more: ["--max-runs", "1"] });
    expectSeen(project, { token: false, action: false, approval: false, start: false });
  }
  const { page } = await open(url);
  await press(page, "Allow domain:fixtures.invalid");
  await until(() => project.events("access.decided").length > 0);
  expect(project.events("access.decided")).toMatchObject([{ access: "domain:fixtures.invalid", allowed: true }]);
});
