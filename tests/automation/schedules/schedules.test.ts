import { execFileSync } from "node:child_process";
import fc from "fast-check";
import { expect, onTestFinished, test, vi } from "vitest";
import { stringify } from "yaml";
import { evaluate } from "../../../engine/automation/schedules/condition.ts";
import { nextTime, readSchedule } from "../../../engine/automation/schedules/definition.ts";
import { team } from "../../support/project.ts";
import { slot, until } from "../workflows/support.ts";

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

test("whatever a condition says, the code compiled from it holds only known names", () => {
  const compiled = [];
  const construct = (real, parts) => compiled.push(parts.at(-1)) && new real(...parts);
  vi.stubGlobal("Function", new Proxy(Function, { construct }));
  onTestFinished(() => vi.unstubAllGlobals());
  const known = `output exitCode true not and in mod ( ) , == != === ~= < + - * / . 1 1.5 && || ! contains( length(
    output.length output.includes( "evil" 'evil' "evil\\"" '"'`.split(/\s+/);
  const foreign = `evil of if text1 constructor __proto__ " ' \\ \` [ ] ; = ? : ^ $ /* é output.evil`.split(" ");
  const piece = fc.oneof(
    { weight: 9, arbitrary: fc.constantFrom(...known, " ", "\n") },
    { weight: 1, arbitrary: fc.constantFrom(...foreign) },
  );
  const names = "output exitCode true contains length text\\d+";
  const filtrex = "return function var tmp\\d+ call ops std prop data name type unescaped coerceBoolean isSubset mod";
  const allowed = new RegExp(`^(${`${names} ${filtrex}`.replaceAll(" ", "|")})$`);
  const holds = (pieces) => {
    expect(typeof evaluate(pieces.join(""), FACTS)).toMatch(/^(boolean|string)$/);
    for (const word of compiled.at(-1)?.match(/[\p{L}_$][\p{L}\w$]*|[\\`]/gu) ?? []) expect(word).toMatch(allowed);
  };
  fc.assert(fc.property(fc.array(piece, { maxLength: 6 }), holds), { seed: 7, numRuns: 1500 });
  expect(compiled.length).toBeGreaterThan(20);
});

test("a condition that is too long or too slow gives no answer", () => {
  expect(evaluate(`output == "${"x".repeat(10_000)}"`, FACTS)).toMatch("10,000 characters");
  expect(evaluate('output ~= "^(a+)+$"', { exitCode: 0, output: `${"a".repeat(99)}!` })).toMatch("2 seconds");
});

test("any value under any key gives a schedule or problems", () => {
  const keys = ["name", "schedule", "timezone", "command", "message", "condition", "target", "timeout", "enabled"];
  const field = fc.constantFrom(..."* ? 0 5 31 60 */0 */7 1-5 5-1 L 5L 1W MON 1#2 , -".split(" "));
  const cron = fc.array(field, { minLength: 4, maxLength: 7 }).map((fields) => ["schedule", fields.join(" ")]);
  const holds = ([key, value]) => {
    const { schedule, problems } = readSchedule(
      stringify({ name: "a", schedule: "@daily", command: "b", [key]: value }),
    );
    expect(problems.length === 0).toBe(schedule !== undefined);
    if (schedule) expect(nextTime(schedule, 1_800_000_000_000)).toBeGreaterThan(1_800_000_000_000);
  };
  const damage = fc.oneof(cron, fc.tuple(fc.constantFrom(...keys), fc.jsonValue({ maxDepth: 1 })));
  fc.assert(fc.property(damage, holds), { seed: 7, numRuns: 300 });
  expect(readSchedule("name: a\ncommand: b\nschedule: '@daily'\ntimezone: Mars").problems).toMatchObject([{ line: 4 }]);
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
    ".agents/cron/quiet.yaml": "name: quiet\r\nschedule: '@yearly'\r\ncondition: exitCode != 0\r\ncommand: exit 0\r\n",
    ".agents/cron/latin.yaml": Buffer.from("name: latin\nschedule: '@yearly'\ncommand: ls café\n", "latin1"),
    ...file("slow one", { command: "sleep 60", timeout: 0.05 }),
    ".agents/cron/bad.yaml": "name: [",
  });
  for (const [path, text] of Object.entries({ ...file("disk"), ...file("draft") })) shop.write(path, text);

  const { schedules, errors } = await shop.ok("cron", "list");
  expect([schedules.map(({ name }) => name), errors]).toMatchObject([
    ["disk", "quiet", "slow one"],
    [{ file: ".agents/cron/bad.yaml" }, { message: "it is not UTF-8 text" }],
  ]);
  expect((await shop.exits(2, "cron", "run", "draft")).error.code).toBe("unknown-schedule");
  expect((await shop.exits(1, "cron", "run", "disk")).delivered).toEqual(["developer-1", "developer-2"]);
  expect((await shop.run("inbox", "developer-2")).stdout).toMatch("Disk: $(touch hit) full");
  expect((await shop.ok("cron", "run", "quiet")).delivered).toEqual([]);
  expect((await shop.exits(1, "cron", "run", "slow one")).exitCode).toBe(124);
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
    await until(() => expect(shop.events("schedule.ran")).toHaveLength(2));
  } finally {
    child.kill();
    await done;
  }
  expect(shop.events("schedule.ran").map(({ key }) => key)).toEqual(["due", "boot"]);
});

test("a slow schedule holds up no other, and is not started beside itself", async () => {
  const shop = await team();
  const schedule = "* * * * * *";
  shop.commit({ ...file("slow", { schedule, command: "sleep 60" }), ...file("quick", { schedule }) });
  const claims = (name) => shop.events("schedule.claimed").filter(({ key }) => key === name).length;
  const { child, done } = shop.start("pulse", "--every", "5m");
  try {
    await until(() => expect(claims("quick")).toBeGreaterThan(1));
  } finally {
    child.kill();
    await done;
  }
  expect(claims("slow")).toBe(1);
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
