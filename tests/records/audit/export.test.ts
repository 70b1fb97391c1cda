import { spawnSync } from "node:child_process";
import { createHash } from "node:crypto";
import { existsSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { beforeAll, describe, expect, test } from "vitest";
import { REPOSITORY, team } from "../../support/project.ts";

const LEDGER = "docs/Team/Ledger.jsonl";
const MANIFEST = "docs/Team/AuditManifest.json";
const TITLE = "Add [a](gone.md) | <b>x</b> http://[bad";

/** A forger's work: changes each record and hashes the chain again. */
function rehash(text, change) {
  let prev = "0".repeat(64);
  const records = text.trimEnd().split(/\r?\n/);
  const forged = records.map((line) => {
    const { hash: _, ...record } = JSON.parse(change(line));
    const body = JSON.stringify({ ...record, prev }).slice(0, -1);
    prev = createHash("sha256").update(body).digest("hex");
    return `${body},"hash":"${prev}"}\n`;
  });
  return forged.join("");
}

describe("an exported team", () => {
  let shop = null;
  let landed = null;
  let clones = 0;
  const clone = (...flags) => {
    const cwd = join(shop.folder, `clone${++clones}`);
    shop.git("clone", "-q", ...flags, shop.root, cwd);
    return cwd;
  };
  const verify = (exit, cwd) => shop.exits(exit, "ledger", "verify", "--file", LEDGER, { cwd });
  const byHand = (cwd) => {
    const [, input] = /```js\n(.*?)```/s.exec(readFileSync(join(REPOSITORY, "references/Records.md"), "utf8"));
    return spawnSync(process.execPath, ["-"], { cwd, input, env: shop.env, encoding: "utf8" });
  };

  beforeAll(async () => {
    shop = await team({ agents: "ceo,developer,reviewer" });
    await shop.ok("gates", "add", "test", "--command", "test -e .git");
    await shop.ok("brief", "add", "A shop");
    await shop.ok("criteria", "add", "It has a cart", "--owner", "developer", "--check", "test -f cart.js");
    await shop.ok("decision", "add", "Use [plain](files) only");
    landed = await shop.land({ "cart.js": "1\n" }, { title: TITLE });
    await shop.ok("criteria", "verify", "AC-1", "--by", "reviewer-1");
    const layers = { unit: "developer-1", integration: "developer-1", acceptance: "reviewer-1", goal: "ceo" };
    for (const [layer, by] of Object.entries(layers)) {
      const added = await shop.ok("tests", "add", "--layer", layer, "--area", "project", "--command", "test -e .git");
      await shop.ok("tests", "run", added.test.id, "--by", by);
    }
    await shop.ok("verify");
    shop.write("staged.txt", "mine\n");
    shop.git("add", "staged.txt");
    shop.write("docs/Team/Decisions.md", "My own notes\n");
  });

  test("commits its own files only, replaces none of the user's, and leaves STOP standing", async () => {
    await shop.ok("loop");
    expect((await shop.refused("ledger", "export")).code).toBe("export-in-the-way");
    expect(shop.git("ls-files", "--others", "docs")).toBe("docs/Team/Decisions.md");
    shop.git("clean", "-fq", "docs");
    const { committed } = await shop.ok("ledger", "export", "--commit", "--with-ledger");
    expect(committed).toHaveLength(6);
    expect(shop.git("status", "--porcelain")).toBe("A  staged.txt");
    expect((await shop.ok("loop")).verdict).toBe("STOP");
    expect(JSON.parse(shop.read(MANIFEST)).criteria).toMatchObject([{ id: "AC-1", standing: "passed" }]);
    expect(await shop.ok("ledger", "export", "--commit")).toMatchObject({ committed: [], setAside: [] });
  });

  test("says what was done, by whom, verified how and in which commit, and passes the audit", async () => {
    const row = shop.read("docs/Team/Archive.md").split("\n").at(-2);
    for (const part of ["T-0001", "developer-1", "Passed by reviewer-1", "test -e .git (exit 0)", landed.mergeCommit])
      expect(row).toContain(part);
    expect(shop.read("docs/Team/Decisions.md")).toContain("Use \\[plain\\](files) only");
    expect(await shop.ok("audit")).toEqual({ ok: true, faults: [], notes: [] });
  });

  test("verifies in a CRLF clone after more work has landed, with and without the tool", async () => {
    await shop.land({ "till.js": "2\n" });
    const cwd = clone("-c", "core.autocrlf=true");
    expect(shop.read(join(cwd, LEDGER))).toContain("\r\n");
    const { head, trailers, notes } = await verify(0, cwd);
    expect({ trailers, notes }).toEqual({ trailers: 1, notes: ["Not covered: 1 landing made after this export."] });
    expect(byHand(cwd).stdout).toContain(`1 landings, head ${head}`);
    await shop.ok("ledger", "verify");
  });

  test.each([
    ["edited", (text) => text.replace("A shop", "A shoe"), "damaged"],
    ["rewritten", (text) => rehash(text, (line) => line.replace("A shop", "A shoe")), "another hash"],
    ["replaced", (text) => rehash(text, (line) => line.replace('"nonce":"', '"nonce":"x')), "cites record"],
    ["cut", (text) => `${text.split("\n", 3).join("\n")}\n`, "ends at record 3"],
  ])("a ledger that was %s fails both checks, even with a manifest to match", async (_, forge, problem) => {
    const cwd = clone();
    const forged = forge(shop.read(join(cwd, LEDGER)));
    const records = forged.trimEnd().split("\n").map(JSON.parse);
    const manifest = { ledgerId: records[0].hash, records: records.length, head: records.at(-1).hash, files: {} };
    shop.commit({ [LEDGER]: forged, [MANIFEST]: JSON.stringify(manifest) }, { cwd });
    expect((await verify(1, cwd)).problems.join()).toContain(problem);
    expect(byHand(cwd).stderr).toContain("AssertionError");
  });

  test("a manifest with another head, or none, fails `ledger verify` until it is exported again", async () => {
    shop.write(MANIFEST, JSON.stringify({ ...JSON.parse(shop.read(MANIFEST)), head: "a".repeat(64) }));
    const { problems, hint } = await shop.exits(1, "ledger", "verify");
    expect(problems.join()).toContain("AuditManifest.json cites record");
    expect(hint).toContain(`rm ${MANIFEST}`);
    shop.write(MANIFEST, "{");
    await shop.exits(1, "ledger", "verify");
    rmSync(join(shop.root, MANIFEST));
    await shop.ok("ledger", "export");
    await shop.ok("ledger", "verify");
  });
});

test("a broken chain is a fault, and is not exported", async () => {
  const shop = await team();
  await shop.ok("task", "add", "developer", "Honest");
  shop.write(shop.tree("Ledger.jsonl"), shop.read(shop.tree("Ledger.jsonl")).replace("Honest", "Forged"));
  expect((await shop.exits(1, "audit")).faults).toMatchObject([{ code: "ledger-broken" }]);
  expect((await shop.refused("ledger", "export")).message).toMatch(/not intact/);
  expect(existsSync(join(shop.root, "docs"))).toBe(false);
  expect((await shop.exits(1, "doctor")).checks.find(({ status }) => status === "fail").message).toContain("damaged");
});

test("an ignored file is not silently left out of the commit", async () => {
  const shop = await team({ files: { ".gitignore": "*.jsonl\n" } });
  expect((await shop.refused("ledger", "export", "--commit", "--with-ledger")).hint).toContain(`git add -f ${LEDGER}`);
  shop.git("add", "-f", LEDGER);
  expect((await shop.ok("ledger", "export", "--commit")).committed).toContain(LEDGER);
});
