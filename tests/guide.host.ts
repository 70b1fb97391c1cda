import { readFileSync } from "node:fs";
import { join } from "node:path";
import { parse } from "shell-quote";
import { expect, test } from "vitest";
import { HOSTS, useHost } from "./agents/hosts/rig.ts";
import { byAssignment } from "./agents/hosts/runs.ts";
import { until } from "./agents/supervisor/scripted.ts";
import { PASSWORD, REPO, startGitea } from "./delivery/remote/gitea.ts";
import { REPOSITORY, repository } from "./support/project.ts";

const cart = (sum) => `export const total = (prices, code) => ${sum};\n`;
const SUM = "prices.reduce((a, b) => a + b, 0)";
const withCode = (code) => cart(`${SUM} * (${code} === "TEN" ? 0.9 : 1)`);
const testOf = (call, result) => `import assert from "node:assert";
import test from "node:test";
import { total } from "../src/cart.js";
test("total", () => assert.equal(${call}, ${result}));
`;
const writing = (path, text) => `cat > ${path} <<'EOF'\n${text}EOF`;

const FILES = {
  "package.json": '{ "name": "shop", "type": "module", "scripts": { "test": "node --test" } }\n',
  "src/cart.js": cart(SUM),
  "test/cart.test.js": testOf("total([4, 6])", 10),
};

const MODEL = byAssignment({
  plan: () => [
    'teamwork criteria add "The code TEN takes 10% off." --check "node --test test/codes.test.js"',
    'teamwork task add developer "Take a discount code"',
  ],
  work: (id) => {
    const [code, file, typed, note] =
      id === "T-0001"
        ? ["code", "codes", "TEN", "TEN takes 10% off."]
        : ["code?.toUpperCase()", "case", "ten", "Codes now match in any case."];
    return [
      writing("src/cart.js", withCode(code)),
      writing(`test/${file}.test.js`, testOf(`total([4, 6], "${typed}")`, 9)),
      `teamwork selfcheck --commit --note "${note}" --test "npm test"${id === "T-0001" ? ' --unverified "Rounding of odd cents"' : ""}`,
    ];
  },
  review: () => ['teamwork review --result pass --evidence "npm test"'],
});

const page = (path) => readFileSync(join(REPOSITORY, path), "utf8");

/** Whatever differs from one run to the next. */
const steady = (text) =>
  text
    .replace(/\b\d\d:\d\d:\d\d\b/g, "<time>")
    .replace(/\b[\da-f]{7,40}\b/g, "<commit>")
    .replace(/\b[\d.]+ (s|min)\b/g, "<duration>")
    .replace(/https?:\/\/[^/\s]+/g, "<host>")
    .replace(/\bR-\d+/g, "<run>")
    .replace(/\S*\/shop\/\.pi\//g, "<project>/.pi/")
    .replace(/ +/g, " ")
    .trim();

/** A line of three dots stands for any lines. */
function expectShown(shown, output) {
  const lines = steady(shown).split("\n");
  const pattern = lines.map((line) => (line === "..." ? "(.*\\n)*" : `${line.replace(/[^\w\s]/g, "\\$&")}\\n`));
  expect(`${steady(output)}\n`).toMatch(new RegExp(`^${pattern.join("")}$`));
}

test.runIf(HOSTS.includes("claude"))(
  "the guide and the README show what a real host and a real Gitea lead to",
  { timeout: 400_000 },
  async () => {
    const { url, token, api } = await startGitea();
    await api("POST", "/user/repos", { name: "shop", default_branch: "main" });
    await api("PUT", `${REPO}/collaborators/peer`, { permission: "write" });
    const project = repository({ files: FILES });
    project.git("remote", "add", "origin", `${url.replace("//", `//acme:${PASSWORD}@`)}/acme/shop.git`);
    project.git("push", "-qu", "origin", "main");
    Object.assign(project.env, { GITEA_HOST: url, GITEA_TOKEN: token });
    await useHost(project, "claude", MODEL);
    const blocks = [...page("references/Guide.md").matchAll(/^```console\n\$ teamwork (.*)\n([\s\S]*?)^```$/gm)];
    const follow = async () => {
      const [, line, shown] = blocks.shift();
      const { exit, stdout, stderr } = await project.run(...parse(line));
      expectShown(shown, stderr + stdout);
      expect(exit, line).toBe(0);
      return stdout;
    };

    await follow();
    const report = await follow();
    expectShown(`...\n${/^```text\n([\s\S]*?)^```$/m.exec(page("README.md"))[1]}`, report);
    const comments = [{ path: "src/cart.js", new_position: 1, body: "Accept lower-case codes too." }];
    await api("POST", `${REPO}/pulls/1/reviews`, { event: "COMMENT", comments }, "peer");
    await follow();
    await until(() =>
      api("POST", `${REPO}/pulls/1/merge`, { Do: "squash" }, "peer").then(
        () => true,
        () => false,
      ),
    );
    await follow();
    await follow();

    expect(blocks).toEqual([]);
    project.git("pull", "-q");
    expect(project.read("src/cart.js")).toContain("toUpperCase");
  },
);
