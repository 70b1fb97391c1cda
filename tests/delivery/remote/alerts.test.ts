import fc from "fast-check";
import { expect, test } from "vitest";
import { alertsInSarif } from "../../../engine/delivery/remote/sarif.ts";
import { loopReasons, reply, shop, shopOnGithub } from "./host.ts";

const SCANNING = "/repos/acme/shop/code-scanning";
const agents = "ceo,security-auditor,developer,tester,reviewer,reviewer";

test("the host's blocking alerts fail the gate and hold off STOP, and their tasks do not close it", async () => {
  const { project, host } = await shopOnGithub(
    { [`GET ${SCANNING}/analyses`]: reply(403, { message: "Code scanning is not enabled." }) },
    { agents },
  );
  const { exit, stdout, stderr } = await project.run("code-scanning");
  expect([exit, stdout + stderr]).toEqual([2, expect.stringMatching(/^unreadable: .*not enabled/)]);

  await project.land({ "é b.js": "1" }, { lane: "tester-1" });
  const alert = (number, rule, path) => ({
    number,
    rule: { id: "js/xss", ...rule },
    most_recent_instance: { location: { path, start_line: 1 } },
  });
  const open = [
    alert(1, { severity: "warning", security_severity_level: "high" }, "é b.js"),
    alert(2, { severity: "error" }, "README.md"),
    alert(3, { severity: "warning" }),
  ];
  Object.assign(host.routes, {
    [`GET ${SCANNING}/analyses`]: [{ error: "" }],
    [`GET ${SCANNING}/alerts`]: open,
    [`PATCH ${SCANNING}/alerts/2`]: { state: "dismissed" },
  });
  expect(await project.exits(1, "code-scanning")).toMatchObject({
    lesser: 1,
    alerts: [{ id: "host-1" }, { id: "host-2" }],
  });
  expect((await loopReasons(project, "alert"))[0].fix).toBe("teamwork code-scanning --commit");
  const { filed } = await project.exits(1, "code-scanning", "--commit");
  expect(project.events("task.added").slice(1)).toMatchObject([
    { role: "tester", priority: "P0" },
    { role: "developer" },
  ]);
  await project.ok("task", "set", filed[0], "--status", "dropped", "--reason", "No.");
  expect((await project.exits(1, "code-scanning", "--commit")).filed).toEqual([]);

  expect((await project.refused("code-scanning", "dismiss", "2", "--reason", "Dead code.")).code).toBe("not-permitted");
  await project.exits(2, "code-scanning", "dismiss", "2", "--by", "security-auditor");
  await project.ok("code-scanning", "dismiss", "2", "--by", "security-auditor", "--reason", "Dead code.");
  expect(host.requests.at(-1).body).toMatchObject({ state: "dismissed", dismissed_comment: "Dead code." });
  host.routes[`GET ${SCANNING}/alerts`] = reply(404);
  await project.exits(2, "code-scanning");
  expect(await loopReasons(project, "alert")).toMatchObject([{ subject: "host-1" }]);
  host.routes[`GET ${SCANNING}/alerts`] = [];
  await project.ok("code-scanning");
  expect(await loopReasons(project, "alert")).toEqual([]);
});

const SCANNER = `const fs = require("node:fs");
const results = fs.readdirSync(".").filter((name) => name.endsWith(".bad")).map((uri) => (
  { ruleId: "bad", level: "error", message: { text: "Bad." }, locations: [{ physicalLocation: { artifactLocation: { uri } } }] }));
fs.writeFileSync(process.env.SARIF, JSON.stringify({ runs: [{ tool: { driver: {} }, results }] }));
process.exitCode = results.length && 1;`;

test("scan compares a task with the base, and feeds the same gate", async () => {
  const project = await shop({ agents, files: { "scan.cjs": SCANNER, "old.bad": "" } });
  expect((await project.exits(2, "code-scanning")).error.message).toMatch(/^unreadable: /);
  for (const lint of ["true", 'echo \'{"runs":[{"tool":{"driver":{}},"results":[]}]}\' > "$SARIF"; exit 2']) {
    project.configure({ Scanners: { lint } });
    expect((await project.exits(2, "scan")).error.message).toMatch(/^unreadable: /);
  }
  project.configure({ Scanners: { lint: "node scan.cjs" } });
  expect(await loopReasons(project, "scan")).toMatchObject([{ code: "scan-stale" }]);
  expect((await project.exits(2, "code-scanning")).error.hint).toBe("Run `teamwork scan`.");
  const [old] = (await project.exits(1, "scan")).open;
  expect((await project.exits(1, "code-scanning")).alerts).toEqual([old]);

  const task = await project.begin();
  project.commit({ "fine.txt": "" }, { cwd: task.worktree });
  expect(await project.ok("scan", { cwd: task.worktree })).toMatchObject({ added: [], fixed: [] });
  project.git("mv", "old.bad", "new.bad", { cwd: task.worktree });
  expect(await project.exits(1, "scan", task.id)).toMatchObject({
    added: [{ path: "new.bad" }],
    fixed: [old.id],
    open: [old],
  });

  await project.ok("scan", "dismiss", old.id, "--by", "security-auditor", "--reason", "A fixture.");
  await project.ok("scan");
  await project.ok("code-scanning");
  expect(await loopReasons(project, "scan")).toEqual([]);
});

const read = (run, checkout = "/work/a") =>
  alertsInSarif(JSON.stringify({ runs: [{ tool: { driver: {} }, ...run }] }), "lint", checkout, "");
const at = (uri, startLine) => [{ physicalLocation: { artifactLocation: { uri }, region: { startLine } } }];

test("SARIF: severity comes from the result, its rule or its score", () => {
  const driver = { rules: [{ id: "a", defaultConfiguration: { level: "error" } }] };
  const extensions = [{ rules: [{ id: "b", properties: { "security-severity": "9.1" } }] }];
  const results = [
    { ruleId: "a" },
    { ruleIndex: 0, level: "note" },
    { rule: { index: 0, toolComponent: { index: 0 } } },
    { ruleId: "c" },
    { ruleId: "a", kind: "pass" },
  ];
  expect(read({ tool: { driver, extensions }, results }).map(({ rule, severity }) => `${rule} ${severity}`)).toEqual([
    "a error",
    "a lesser",
    "b critical",
    "c lesser",
  ]);
});

test("SARIF: a run that did not look is unreadable", () => {
  expect(() => read({})).toThrow("unreadable");
  expect(() => read({ results: [], invocations: [{ executionSuccessful: false }] })).toThrow("did not finish");
  expect(() => alertsInSarif('{"runs":[]}', "lint", "/", "")).toThrow("unreadable");
});

test("SARIF: a level counts in any letter case, and one that is not known is never taken for a lesser one", () => {
  expect(read({ results: [{ level: "Error ", kind: "FAIL" }] })).toMatchObject([{ severity: "error" }]);
  expect(() => read({ results: [{ level: "critical" }] })).toThrow('level is "critical": expected one of error');
});

test("SARIF: ids are distinct, and the same in any checkout and on any line", () => {
  const property = fc.property(fc.array(fc.constantFrom("a.js", "b%20c.js")), fc.nat(), (files, shift) => {
    const ids = (prefix, checkout, offset) =>
      read(
        { results: files.map((file, line) => ({ ruleId: "r", locations: at(prefix + file, line + offset) })) },
        checkout,
      ).map(({ id }) => id);
    expect(ids("file:///work/b/", "/work/b", shift)).toEqual(ids("./", "/work/a", 1));
    expect(new Set(ids("", "/work/a", 1)).size).toBe(files.length);
  });
  fc.assert(property, { seed: 8 });
});
