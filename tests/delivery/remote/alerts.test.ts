import fc from "fast-check";
import { expect, test } from "vitest";
import { alertsInSarif } from "../../../engine/delivery/remote/sarif/alerts.ts";
import { team } from "../../support/project.ts";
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

test("SARIF: an override of the result's own invocation sets the level, however each names the rule", () => {
  const driver = { rules: [{ id: "a" }, { id: "b", guid: "B0", defaultConfiguration: { level: "error" } }] };
  const extensions = [{ guid: "E0", rules: [{ id: "a", defaultConfiguration: { level: "error" } }] }];
  const set = (descriptor, level) => ({ descriptor, configuration: { level } });
  const overriding = { ruleConfigurationOverrides: [set({ index: 0 }, "error"), set({ guid: "b0" }, "note")] };
  const blocking = (invocations, ...results) =>
    read({ tool: { driver, extensions }, invocations, results }).map(({ severity }) => severity === "error");

  expect(blocking([overriding], { ruleId: "a/sub" }, { ruleId: "b" }, { ruleId: "a", level: "note" })).toEqual([
    true,
    false,
    false,
  ]);
  expect(blocking([{}, overriding], { ruleId: "a" }, { ruleId: "a", provenance: { invocationIndex: 1 } })).toEqual([
    false,
    true,
  ]);
  expect(
    blocking([], { rule: { id: "a", toolComponent: { guid: "e0" } } }, { ruleIndex: -1, rule: { index: 1 } }),
  ).toEqual([true, true]);
});

test("SARIF: a message is looked up by its id, and filled in", () => {
  const rules = [{ id: "a", messageStrings: { own: { text: "{1} reaches [the \\[sink\\]](2) in {{{0}}}" } } }];
  const driver = { rules, globalMessageStrings: { own: { text: "No" }, shared: { text: "Found {0}" } } };
  const results = ["own", "shared", "constructor"].map((id) => ({
    ruleId: "a",
    message: { id, arguments: ["f", "x"] },
  }));
  expect(read({ tool: { driver }, results }).map(({ message }) => message)).toEqual([
    "x reaches the [sink] in {f}",
    "Found f",
    "a",
  ]);
});

test.each([
  [{ uri: "a%20b.js", uriBaseId: "LIB" }, "src/lib/a b.js"],
  [{ uri: "a.js", uriBaseId: "%SRCROOT%" }, "a.js"],
  [{ uri: "a.js", uriBaseId: "LOOP" }, "loop/a.js"],
  [{ uri: "web/a.js", uriBaseId: "CONTAINER" }, "web/a.js"],
  [{ uri: "stdio.h", uriBaseId: "SYSTEM" }, "file:///usr/include/stdio.h"],
  [{ index: 0 }, "src/app.zip"],
  [{ index: 1 }, "src/app.zip/inner.js"],
])("SARIF: %j is the file %s", (artifactLocation, path) => {
  const run = {
    originalUriBaseIds: {
      SRC: { uri: "file:///work/a/src/" },
      LIB: { uri: "lib/", uriBaseId: "SRC" },
      LOOP: { uri: "loop/", uriBaseId: "LOOP" },
      CONTAINER: { uri: "file:///code/" },
      SYSTEM: { uri: "file:///usr/include/" },
    },
    versionControlProvenance: [{ mappedTo: { uriBaseId: "CONTAINER" } }],
    artifacts: [{ location: { uri: "app.zip", uriBaseId: "SRC" } }, { location: { uri: "/inner.js" }, parentIndex: 0 }],
  };
  expect(read({ ...run, results: [{ locations: [{ physicalLocation: { artifactLocation } }] }] })).toMatchObject([
    { path },
  ]);
});

test("SARIF: an error of the tool's own, or results kept elsewhere, make a run unreadable", () => {
  const noting = (level) => ({
    results: [],
    invocations: [
      { executionSuccessful: true, toolConfigurationNotifications: [{ level, message: { text: "No rules" } }] },
    ],
  });
  expect(read(noting("warning"))).toEqual([]);
  expect(() => read(noting("error"))).toThrow("did not finish: No rules");
  expect(() => read({ results: [], externalPropertyFileReferences: { results: [{}] } })).toThrow("another file");
  expect(() => alertsInSarif('{"runs":[{"results":[{}],\n"results":[]}]}', "lint", "/", "")).toThrow(
    "line 2 gives the key results",
  );
});

test("an accepted suppression counts on the base, and a change cannot excuse its own finding", async () => {
  const finding = (ruleId, status) => ({ ruleId, level: "error", suppressions: [{ kind: "inSource", status }] });
  const log = (...results) => ({ "log.json": JSON.stringify({ runs: [{ tool: { driver: {} }, results }] }) });
  const known = [finding("excused"), finding("disputed", "underReview")];
  const project = await team({ files: log(...known) });
  project.configure({ Scanners: { lint: 'cat log.json > "$SARIF"' } });
  const task = await project.begin();
  project.commit(log(...known, finding("new", "accepted")), { cwd: task.worktree });

  expect(await project.exits(1, "scan", task.id)).toMatchObject({
    open: [{ rule: "disputed" }],
    added: [{ rule: "new" }],
    fixed: [],
  });
  expect((await project.run("loop", "--json")).stdout).toContain("has lint suppress excused");
});
