import { execFileSync } from "node:child_process";
import fc from "fast-check";
import { expect, test } from "vitest";
import { stringify } from "yaml";
import { evaluate } from "../../engine/schedules/condition.ts";
import { nextTime, readSchedule } from "../../engine/schedules/definition.ts";
import { team } from "../support/project.ts";
import { slot, until } from "./support.ts";

const FACTS = { exitCode: 1, output: '3 "tests" failed' };

test.each([
  ["exitCode != 0", true],
  ["exitCode === 0 || output.length > 100", false],
  ["exitCode == 1 && output.includes('\"tests\"')", true],
  ['not contains(output, "a && b") and exitCode in (1, 2)', true],
  ["!(exitCode == 1)", false],
  ['output ~= "^\\d+ .*failed$"', true],
  ["number(output) >= 3", true],
])("%s is %s", (condition, holds) => {
  expect(evaluate(condition, FACTS)).toBe(holds);
});

test.each([
  "process.exit(1)",
  "constructor of output",
  "output.constructor",
  "output['length']",
  "`x`",
  '"',
  "exitCode",
  "exitCode ==",
])("%s gives no answer", (condition) => expect(evaluate(condition, FACTS)).toBeTypeOf("string"));

test("any quoted text is only ever compared", () => {
  const holds = (output) =>
    evaluate(`output == "${output.replace(/["\\]/g, "\\$&")}"`, { exitCode: 0, output }) === true;
  fc.assert(fc.property(fc.string(), holds), { seed: 7, numRuns: 200 });
});

test("times are UTC unless a zone is named, and every fault has its line", () => {
  const at = (schedule, timezone = "UTC") =>
    new Date(nextTime({ schedule, timezone }, Date.parse("2030-01-01T12:10Z"))).toISOString();
  expect([at("@hourly"), at("@daily"), at("0 9 * * *", "Asia/Tokyo")]).toEqual([
    "2030-01-01T13:00:00.000Z",
    "2030-01-02T00:00:00.000Z",
    "2030-01-02T00:00:00.000Z",
  ]);
  const faulty = {
    name: "x",
    command: "true",
    schedule: "61 * * * *",
    condition: "status == 1",
    message: slot("out"),
    target: "nobody",
  };
  expect(readSchedule(stringify(faulty)).problems.map(({ line }) => line)).toEqual([3, 4, 5, 6]);
  expect(readSchedule("name: x\nschedule: '@daily'\ncommand: 'true'\ntimeout: 5m").schedule.timeout).toBe(300);
});

const file = (name, more) => ({
  [`.agents/cron/${name}.yaml`]: stringify({ name, schedule: "@yearly", command: "true", ...more }),
});

test("only the base's definitions count, and the message goes to the target where the condition holds", async () => {
  const shop = await team();
  const disk = {
    command: "echo '$(touch hit) full'; exit 3",
    message: `Disk: ${slot("output")}`,
    condition: "exitCode != 0",
    target: "developer",
  };
  shop.commit({
    ...file("disk", disk),
    ...file("quiet", { condition: "exitCode != 0" }),
    ...file("slow", { command: "sleep 60", timeout: 0.05 }),
    ".agents/cron/bad.yaml": "name: [",
  });
  for (const [path, text] of Object.entries({ ...file("disk"), ...file("draft") })) shop.write(path, text);

  const { schedules, errors } = await shop.ok("cron", "list");
  expect([schedules.map(({ name }) => name), errors]).toMatchObject([
    ["disk", "quiet", "slow"],
    [{ file: ".agents/cron/bad.yaml" }],
  ]);
  expect((await shop.exits(2, "cron", "run", "draft")).error.code).toBe("unknown-schedule");
  expect((await shop.exits(1, "cron", "run", "disk")).delivered).toEqual(["developer-1", "developer-2"]);
  expect((await shop.run("inbox", "developer-2")).stdout).toMatch("Disk: $(touch hit) full");
  expect((await shop.ok("cron", "run", "quiet")).delivered).toEqual([]);
  expect((await shop.exits(1, "cron", "run", "slow")).exitCode).toBe(124);
  expect((await shop.ok("cron", "status", "disk")).schedules).toMatchObject([{ last: { exitCode: 3 } }]);
});

test("racing pulses run a due schedule once and a disabled one never", async () => {
  const shop = await team();
  const now = new Date(Date.now() - 1000);
  const schedule = `${now.getUTCSeconds()} ${now.getUTCMinutes()} ${now.getUTCHours()} * * *`;
  shop.commit({
    ...file("due", { schedule }),
    ...file("off", { schedule }),
    ...file("boot", { schedule: "@startup" }),
  });
  await shop.ok("cron", "disable", "off");
  await Promise.all([1, 2, 3].map(() => shop.exits(3, "pulse", "--tend")));
  expect(shop.events("schedule.ran").map(({ key }) => key)).toEqual(["due"]);
  expect((await shop.ok("cron", "enable", "off")).schedule.enabled).toBe(true);

  await shop.ok("task", "add", "developer", "Work");
  const { child, done } = shop.start("pulse", "--every", "5m");
  try {
    await until(() => expect(shop.read(shop.tree("Ledger.jsonl"))).toMatch(/task\.(assigned|claimed)/));
  } finally {
    child.kill();
    await done;
  }
  expect(shop.events("schedule.ran").map(({ key }) => key)).toEqual(["due", "boot"]);
});

test("the printed crontab line works from anywhere, whatever the folder is called", async () => {
  const shop = await team({ name: "it's 100% é" });
  await shop.ok("task", "add", "developer", "Work");
  const { cron } = await shop.ok("pulse", "--print-cron");
  expect(cron).toMatch(/^\*\/5 \* \* \* \* (\\%|[^%])*$/);
  execFileSync("/bin/sh", ["-c", cron.split(" ").slice(5).join(" ").replaceAll("\\%", "%")], {
    cwd: "/",
    env: { HOME: shop.home },
  });
  expect((await shop.ok("task", "show", "T-0001")).task.owner).toBe("developer-1");
  expect((await shop.ok("pulse", "--print-cron", "--every", "2h")).cron).toMatch(/^0 \*\/2 \* /);
});
