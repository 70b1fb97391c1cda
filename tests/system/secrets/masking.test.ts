import { createHash } from "node:crypto";
import { readdirSync, readFileSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { maskEvents } from "../../../engine/ledger/mask-events.ts";
import { maskText, mayNeedMasking } from "../../../engine/system/secrets/mask.ts";
import { team } from "../../support/project.ts";

/** Made here, so that nothing like a real token is ever committed. */
function noise(length) {
  const blocks = [1, 2, 3].map((block) => createHash("sha512").update(`${length} ${block}`).digest("base64"));
  return `7q${blocks.join("").replace(/\W/g, "")}`.slice(0, length);
}

const stored = async (text) => (await maskEvents([{ type: "brief.added", text }]))[0].text;
const pem = (edge) => `-----${edge} RSA PRIVATE KEY-----`;

test.each([
  ["ghp_", noise(36)],
  ["github_pat_", `${noise(22)}_${noise(59)}`],
  ["glpat-", noise(20)],
  ["sk-ant-api03-", `${noise(93)}AA`],
  ["sk-proj-", noise(120)],
  ["sk_live_", noise(24)],
  ["xoxb-", `123456789012-1234567890123-${noise(24)}`],
  ["https://hooks.slack.com/services/T00000001/B00000001/", noise(24)],
  ["npm_", noise(36)],
  ["AIza", noise(35)],
  ["hf_", noise(34)],
  ["AKIA", noise(16).toUpperCase()],
  ["aws_secret_access_key = ", noise(40)],
  ["SG.", `${noise(22)}.${noise(43)}`],
  ["eyJ", `${noise(17)}.eyJ${noise(30)}.${noise(43)}`],
  ["Authorization: Bearer ", noise(32)],
  ["Authorization: Basic ", noise(12)],
  ["postgres://app:", noise(9), "@db/shop"],
  ["DB_PASSWORD=", noise(10)],
  ["SMTP_PASS=", noise(10)],
  ["MYSQL_PWD=", noise(10)],
  ['{"apiKey": "', noise(14), '"}'],
  [`${pem("BEGIN")}\n`, noise(64), `\n${pem("END")}`],
  ["write to ", "pat.doe", "@example.org"],
  ["at file:///home/", "patdoe", "/app.js"],
  ["in C:\\Users\\", "patdoe", "\\app"],
])("%j is masked, and the words around it stay", async (lead, hidden, rest = "") => {
  const masked = await stored(`before ${lead}${hidden}${rest} after`);
  expect(masked).not.toContain(hidden.slice(-6));
  expect(masked).toMatch(/^before .* after$/s);
});

test.each([
  `commit ${"3f2a".repeat(10)} sha256:${"9c1e".repeat(16)} 123e4567-e89b-12d3-a456-426614174000`,
  "src/home/page.tsx /usr/lib/node_modules logo@2x.png git@example.org:shop/app.git",
  "npm i @scope/pkg@1.2.3 react@19.0.0-rc.next; task-list-with-a-long-name-2",
  "password: required; token=$API_TOKEN; secret = readBase64(file); api_key: config/keys2.json; max_token=12345678",
  "AbstractSingletonProxyFactoryBean https://example.org:8080/a?b=c",
])("%s is left as it is", async (text) => {
  expect(await stored(text)).toBe(text);
});

test("a key or a path keeps everything but a secret", async () => {
  const [event] = await maskEvents([{ type: "task.added", key: `ghp_${noise(36)}`, paths: ["mail/a@example.org/**"] }]);
  expect(event).toMatchObject({ key: "[secret]", paths: ["mail/a@example.org/**"] });
});

test("prose is left as it is, and masking twice changes nothing more", async () => {
  const pieces = fc.constantFrom(
    `ghp_${noise(36)}`,
    "token=",
    "a@example.org",
    "/home/pat/x",
    " ",
    "\n",
    "x://u:pass@h ",
  );
  const holds = fc.asyncProperty(fc.lorem({ mode: "sentences" }), fc.array(pieces), async (prose, parts) => {
    expect(await stored(prose)).toBe(prose);
    const once = await stored(parts.join(" "));
    expect(await stored(once)).toBe(once);
  });
  await fc.assert(holds, { seed: 1, numRuns: 50 });
});

test.each(["plain words, ", "a", "sk-", "eyJ-", "token="])("a mebibyte of %j passes unchanged", async (unit) => {
  const text = `AbstractFactoryBean ${unit.repeat(2 ** 20 / unit.length)}`;
  expect((await stored(text)) === text).toBe(true);
});

test("a token, a home path and an address reach no answer, record, log, view or export", async () => {
  const shop = await team();
  const token = `ghp_${noise(36)}`;
  const leak = `${token} pat@example.org ${shop.home}/notes`;
  shop.write(join(shop.folder, "leak.txt"), leak);
  const task = await shop.begin({ title: `Rotate ${leak}` });
  shop.commit({ "a.js": "1\n" }, { cwd: task.worktree });
  const print = `test -e a.js && TO=pat@example.org cat ${join(shop.folder, "leak.txt")}`;
  const failed = await shop.selfcheck(task, { test: `${print}; false`, exit: 1 });
  expect(failed.error.detail).toContain("[secret] [e-mail] ~/notes");
  const refused = await shop.refused("gates", "add", "deploy", "--command", `deploy --key ${token}`);
  expect(refused.hint).toContain("variable");
  await shop.ok("selfcheck", task.id, "--by", task.owner, "--note", leak, "--test", print);
  await shop.pass(task, { evidence: print });
  await shop.ok("ledger", "export", "--with-ledger", "--commit");

  const files = [shop.tree(), join(shop.root, "docs"), join(shop.root, ".git/Teamwork")]
    .flatMap((folder) => readdirSync(folder, { recursive: true, withFileTypes: true }))
    .filter((entry) => entry.isFile())
    .map((entry) => readFileSync(join(entry.parentPath, entry.name), "utf8"));
  const everything = [...files, JSON.stringify([task.title, failed, refused]), shop.git("log", "--format=%B")].join();
  for (const hidden of [token, "pat@example.org", `${shop.home}/notes`])
    expect(everything.includes(hidden), hidden).toBe(false);
});

test("the quick look passes over prose and short paths, and over nothing that would be masked", async () => {
  expect(mayNeedMasking("The export in src/orders/export.ts stops: see https://shop.io/faq.")).toBe(false);
  const words = [
    " ",
    "/",
    "=",
    ":",
    "-",
    "a/b",
    "ghp_",
    "AKIA",
    "token",
    "Bearer ",
    "/home/kim",
    homedir(),
    "k@shop.io",
  ];
  const piece = fc.oneof(fc.constantFrom(...words), fc.integer({ min: 1, max: 44 }).map(noise));
  const unseen = fc.asyncProperty(fc.array(piece, { maxLength: 6 }), async (pieces) => {
    const text = pieces.join("");
    return mayNeedMasking(text) || (await maskText(text)) === text;
  });
  await fc.assert(unseen, { seed: 1, numRuns: 2000 });
});
