import { delimiter, join } from "node:path";
import { expect, test } from "vitest";
import { scripted, until } from "./scripted.ts";

const say = (event) => `echo '${JSON.stringify(event)}'`;
const result = (fields) => say({ type: "result", subtype: "success", is_error: false, ...fields });
const refused = (status, delay) =>
  say({ type: "system", subtype: "api_retry", error_status: status, retry_delay_ms: delay });

/** The scripted lane under Claude Code's name, so that it can report usage and errors in that host's events. */
async function reporting(lanes, tasks = 1) {
  const project = await scripted(lanes);
  project.write(
    join(project.notes, "claude"),
    `#!/bin/sh\n[ "$1" = --version ] && exec echo 99.0.0\necho "$@" >> "${project.notes}/args"\nexec ${project.host.at(-1)}\n`,
    { mode: 0o755 },
  );
  project.env.PATH = project.notes + delimiter + project.env.PATH;
  for (let at = 0; at < tasks; at++) await project.ok("task", "add", "developer", `Part ${at}`);
  return Object.assign(project, { unboxed: (...args) => project.exits(4, "run", "--sandbox", "none", ...args) });
}

test.each([
  ["--max-usd", "3", result({ total_cost_usd: 2 }), 2],
  ["--max-tokens", "1000", result({ usage: { input_tokens: 900, output_tokens: 100 } }), 1],
  ["--max-runs", "2", result({}), 2],
  ["--max-hours", "0.0005", "await never", 1],
])("%s ends the run with 4 and a note", async (flag, amount, work, runs) => {
  const project = await reporting({ work });

  const { outcome, path } = await project.unboxed(flag, amount);

  expect([outcome, project.events("lane.ended").length]).toEqual(["cap", runs]);
  expect(project.read(path)).toContain(flag);
  expect((await project.ok("task", "show", "T-0001")).task.status).toBe("doing");
});

test("runs at once share --max-usd, and one that spends its share uses no attempt", async () => {
  const project = await reporting({ work: result({ is_error: true, total_cost_usd: 6 }) }, 3);

  const { outcome } = await project.unboxed("--max-usd", "12", "--lanes", "3");

  expect(outcome).toBe("cap");
  expect(project.read(join(project.notes, "args")).match(/(?<=--max-budget-usd=)\S+/g)).toEqual(["5", "5"]);
  expect(project.events("lane.ended").map((end) => end.yield)).toEqual(["excused", "excused"]);
});

test("--lanes bounds the runs at once, and --lane-minutes each run", async () => {
  const project = await reporting({ work: "await never" }, 3);

  await project.unboxed("--lanes", "2", "--lane-minutes", "0.01", "--max-runs", "3");

  const types = project
    .records()
    .flatMap(({ events }) => events.map(({ type }) => type).filter((type) => /^lane\./.test(type)));
  expect(types.slice(0, 3)).toEqual(["lane.started", "lane.started", "lane.ended"]);
  expect(project.events("lane.ended").map(({ ending }) => ending)).toEqual(Array(3).fill("timeout"));
});

test("a rate limit on every lane pauses once, resumes once and uses no attempt", async () => {
  const limit = `first $task; await T-0001; await T-0002; ${Array(3).fill(refused(429, 1500)).join(";")}; await never`;
  const project = await reporting({ work: `if first limited-$task; then ${limit}; fi; ${result({})}` }, 2);

  await project.unboxed();

  expect(["provider.paused", "provider.resumed"].map((type) => project.events(type).length)).toEqual([1, 1]);
  expect(project.runs().filter((run) => run.includes(" work "))).toHaveLength(2 + 2 * 3);
});

test("a failed login stops at once, with the cause", async () => {
  const project = await reporting({
    work: result({ is_error: true, api_error_status: 401, result: "Invalid API key" }),
  });

  const { why } = await project.unboxed();

  expect(why).toMatch(/could not log in: Invalid API key/);
  expect(project.runs()).toHaveLength(1);
});

test("an empty account stops at once, with the cause, and uses no attempt", async () => {
  const empty = result({ is_error: true, api_error_status: 400, result: "Credit balance is too low" });
  const project = await reporting({ work: empty }, 6);

  const { why } = await project.unboxed();

  expect(why).toMatch(/refuses the account: Credit balance is too low/);
  expect(new Set(project.events("lane.ended").map((end) => end.yield))).toEqual(new Set(["excused"]));
});

test("an outage pauses the provider and uses no attempt, and status says so", async () => {
  const project = await reporting({ work: result({ is_error: true, api_error_status: 529, result: "Overloaded" }) });

  await project.ok("up", "--sandbox", "none");
  await until(() => project.events("provider.paused").length > 0);

  expect((await project.run("status")).stdout).toContain("is paused for an outage");
  expect(project.events("lane.ended")[0]).toMatchObject({ ending: "unavailable", yield: "excused" });
});

test("a cap on spending holds for the next run too", async () => {
  const project = await reporting({ work: result({ total_cost_usd: 2 }) }, 1);
  await project.unboxed("--max-usd", "1");

  expect((await project.unboxed()).why).toContain("cap of $1 ");
});
