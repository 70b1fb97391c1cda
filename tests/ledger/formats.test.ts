import { createHash } from "node:crypto";
import fc from "fast-check";
import { expect, test } from "vitest";
import { Failure } from "../../engine/failure.ts";
import { parseAddress } from "../../engine/ledger/postgres/address.ts";
import { serversOf } from "../../engine/ledger/postgres/servers.ts";
import { decodeRecord, EMPTY, encodeRecord, headAfter } from "../../engine/ledger/record.ts";
import { citationsIn, ledgerTrailer } from "../../engine/system/git/trailers.ts";
import { RUNS } from "../support/fuzz.ts";
import { repository } from "../support/project.ts";

const sha256 = (text) => createHash("sha256").update(text).digest("hex");
const text = fc.oneof(fc.string({ unit: "binary" }), fc.constantFrom(',"hash":"', "\n", "\ud800", "\u2028"));

function outcomeOf(read) {
  try {
    return read();
  } catch (error) {
    if (!(error instanceof Failure)) throw error;
    return error;
  }
}

test("any events are one line, which reads back whole and hashes as the format says", () => {
  const events = fc.array(fc.record({ type: text, text }, { noNullPrototype: true }), { maxLength: 4 });
  const property = fc.property(events, text, (given, by) => {
    const line = encodeRecord(EMPTY, by, 0, given);
    const written = line.toString();
    const hash = sha256(written.slice(0, written.lastIndexOf(',"hash":"')));
    expect(written.indexOf("\n")).toBe(written.length - 1);
    expect(decodeRecord(line.subarray(0, -1), EMPTY)).toMatchObject({ seq: 1, by, events: given, hash });
    expect(headAfter(EMPTY, line)).toEqual({ seq: 1, hash, size: line.length });
  });
  fc.assert(property, RUNS);
});

test("a line that is hashed rightly and is no record is named as damage", () => {
  const whole = { v: 1, seq: 1, at: "2030-01-01T12:00:00.000Z", by: "ceo", nonce: "n", events: [], prev: EMPTY.hash };
  const wrong = fc.oneof(
    fc.tuple(fc.constantFrom("v", "seq", "at", "by", "events", "prev"), fc.constantFrom(null, -1, {}, undefined)),
    fc.tuple(fc.constant("events"), fc.constantFrom([null], [1], [{}], [{ type: 1 }], [[]])),
  );
  const property = fc.property(wrong, ([key, value]) => {
    const body = JSON.stringify({ ...whole, [key]: value }).slice(0, -1);
    const line = Buffer.from(`${body},"hash":"${sha256(body)}"}`);
    expect(outcomeOf(() => decodeRecord(line, EMPTY)).code).toBe("ledger-damaged");
  });
  fc.assert(property, RUNS);
});

test("a trailer is found on a line of its own, whatever is around it, and nowhere else", () => {
  const [id, citation] = ["a".repeat(64), { seq: 7, hash: "b".repeat(64) }];
  const property = fc.property(text, text, fc.constantFrom("\n", "\r\n"), (before, after, newline) => {
    const trailer = ledgerTrailer(id, citation);
    expect(citationsIn("c", [before, trailer, after].join(newline))).toMatchObject([{ ...citation, ledgerId: id }]);
    expect(citationsIn("c", `${before}x${trailer}`)).toEqual([]);
  });
  fc.assert(property, RUNS);
});

test("no password is shown of a database's address, however it was typed", () => {
  const odd = fc.string({ unit: fc.constantFrom(..."@:/?#&=% a1,'\\"), maxLength: 3 });
  const forms = [
    (password) => `postgres://team:${password}@127.0.0.1:5432/shop`,
    (password) => `postgresql://127.0.0.1/shop?user=team&password=${password}`,
    (password) => `postgres://127.0.0.1?password=${password}`,
    (password) => `host=127.0.0.1 password=${password} dbname=shop`,
    (password) => `user= password=${password}`,
  ];
  const property = fc.property(odd, odd, fc.constantFrom(...forms), (before, after, form) => {
    const { shown, message } = outcomeOf(() => parseAddress(form(`${before}hunter${after}`)));
    expect(shown ?? message).not.toContain("hunter");
  });
  fc.assert(property, { ...RUNS, numRuns: 10 * RUNS.numRuns });
});

test.each([
  ["db.example.com/shop", {}, "verify-full"],
  ["127.0.0.1.example.com/shop?sslmode=", {}, "verify-full"],
  ["localhost/shop?host=db.example.com", {}, "verify-full"],
  ["localhost/shop?hostaddr=192.0.2.1", {}, "verify-full"],
  ["/shop", { PGHOST: "db.example.com" }, "verify-full"],
  ["localhost,db.example.com/shop", {}, "prefer,verify-full"],
  ["db.example.com/shop?sslmode=require", { PGSSLMODE: "disable" }, "require"],
  ["db.example.com/shop", { PGSSLMODE: "disable" }, "disable"],
  ...["localhost", "127.0.0.1:5433", "[::1]", "%2Frun%2Fpostgresql", ""].map((host) => [`${host}/shop`, {}, "prefer"]),
])("a database on another machine gets checked TLS unless told otherwise: %s %j", (rest, env, modes) => {
  const { given, shown } = parseAddress(`postgres://${rest}`);
  expect(
    serversOf(given, env)
      .map(({ sslmode }) => sslmode)
      .join(),
  ).toBe(modes);
  expect(shown).toBe(`postgres://${rest}`);
});

test("a setting that psql does not know is refused by name, unless an earlier version remembered it", () => {
  expect(() => parseAddress("postgres://team:pw@localhost/shop?sslmod=require")).toThrow("no setting sslmod");
  expect(parseAddress("postgres://localhost/shop?schema=public", true).given).toEqual({
    host: "localhost",
    dbname: "shop",
  });
});

test("the password of an address that was typed without quotes is not repeated", async () => {
  const { exit, stdout, stderr } = await repository().run("join", "host=127.0.0.1", "password=hunter");
  expect(exit).toBe(2);
  expect(stdout + stderr).toContain("Unexpected word: password=…");
});
