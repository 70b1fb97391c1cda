import { spawnSync } from "node:child_process";
import { delimiter, join } from "node:path";
import { expect, test } from "vitest";
import { commandsIn } from "../support/hints.ts";
import { CLI, team } from "../support/project.ts";

/** The reader of hints: it chooses one, fills in its placeholders in order, and gives it to a shell. */
function readerOf(project) {
  const bin = join(project.folder, "bin");
  project.write(join(bin, "teamwork"), `#!/bin/sh\nexec "${process.execPath}" "${CLI}" "$@"\n`, { mode: 0o755 });
  const env = { ...project.env, PATH: `${bin}${delimiter}${project.env.PATH}` };
  const shell = (command, exit, cwd = project.root) => {
    const { status, stdout, stderr } = spawnSync("sh", ["-c", command], { cwd, env, encoding: "utf8" });
    expect(status, `${command}\n${stdout}${stderr}`).toBe(exit);
    return stdout + stderr;
  };
  const follow = (printed, name, values = [], { exit = 0, cwd = undefined } = {}) => {
    const start = commandsIn(printed).find(({ command }) => new RegExp(name).test(command))?.command;
    expect(start, `No hint has "${name}":\n${printed}`).toBeDefined();
    const [chain] = /^( && .*)?/.exec(printed.slice(printed.indexOf(start) + start.length));
    const left = [...values];
    const command = (start + chain).replace(/<[^<>]+>/g, () => left.shift() ?? "some words");
    return shell(command, exit, cwd);
  };
  return { shell, follow, loop: (exit = 1) => shell("teamwork loop", exit) };
}

const folderIn = (packet) => /Work only in (.*), on /.exec(packet)[1];

const FILES = {
  "shop.txt": "shop\n",
  "tests/shop.test.sh": "grep -q shop shop.txt\n",
  "tests/name.test.sh": "test -s shop.txt\n",
  "package.json": JSON.stringify({ scripts: { shop: "sh tests/shop.test.sh" } }),
};

test("a team gets through its setbacks to STOP on nothing but what was printed", async () => {
  const project = await team({ agents: "ceo,developer,developer,reviewer,reviewer", files: FILES });
  const { shell, follow, loop } = readerOf(project);
  const edit = (folder, path, text) => project.write(join(folder, path), text);
  const submit = (printed, check, options = {}) => follow(printed, "selfcheck", ["Done.", check], options);
  const pass = (task, check, options = {}) => follow(loop(), `review ${task} .*pass`, [check], options);
  const [CART, TAX] = ["git grep -q cart", "git grep -q tax"];

  // What the person and the CEO decide is typed. Every step after that is printed.
  follow(shell('teamwork brief add "A cart, with tax"', 0), "criteria add", ["It has a cart", CART]);
  follow(loop(), "gates add", ["sh tests/shop.test.sh"]);
  shell("teamwork task add developer Cart --paths shop.txt && teamwork task add developer Tax", 0);
  const cartPacket = follow(loop(), "task next");
  const cart = folderIn(cartPacket);
  const taxPacket = follow(shell("teamwork pulse --commit", 0), "task next", ["developer-2"]);
  const tax = folderIn(taxPacket);
  // In a worktree, a command that names nobody is its holder's.
  const inCart = { cwd: cart };

  // A failed self-check, a file outside the task's paths, and a hand-back.
  edit(cart, "shop.txt", "shop\n\n");
  const failed = submit(cartPacket, CART, { exit: 1 });
  edit(cart, "shop.txt", "shop cart\n");
  edit(cart, "cart.txt", "cart\n");
  follow(submit(failed, CART, { exit: 1 }), "handback");
  shell("teamwork task set T-0001 --paths shop.txt,cart.txt", 0);
  follow(follow(loop(), "task set T-0001", [], { cwd: tax }), "task next");

  // A red line, and a question about it.
  follow(cartPacket, "redline record", [], inCart);
  follow(loop(), "teamwork ask");
  follow(loop(), "answer", ["Go on."]);
  follow(loop(), "redline close", [], inCart);

  // A failed review.
  submit(cartPacket, CART);
  follow(follow(shell("teamwork load reviewer-1", 0), "task next"), "--result fail");
  edit(cart, "cart.txt", "a cart\n");
  follow(loop(), "selfcheck T-0001", ["Done.", CART]);
  pass("T-0001", CART);

  // A conflict.
  edit(tax, "shop.txt", "shop tax\n");
  submit(taxPacket, TAX);
  pass("T-0002", TAX, { exit: 1 });
  expect(follow(loop(), "T-0002", ["Done.", TAX], { exit: 1 })).toContain("conflicts with main");
  edit(tax, "shop.txt", "shop cart tax\n");
  follow(loop(), "T-0002", ["Done.", TAX]);
  pass("T-0002", TAX);

  // A dropped dependency, and a bug whose fix lowers the bar.
  shell("teamwork task add developer Spike && teamwork task add developer Total --bug --deps T-0003", 0);
  shell("teamwork task set T-0003 --status dropped --reason Needless", 0);
  const bugPacket = follow(follow(loop(), "--deps"), "task next");
  edit(folderIn(bugPacket), "shop.txt", "shop cart tax total\n");
  project.git("rm", "-q", "tests/name.test.sh", { cwd: folderIn(bugPacket) });
  submit(bugPacket, "git grep -q total");
  follow(loop(), "review T-0004 .*--accept-change", ["git grep -q total"]);

  // Acceptance, and proofs that a commit of the person's makes stale.
  follow(loop(), "--layer acceptance", ["git grep -q 'cart tax'"]);
  expect(follow(loop(), "teamwork verify")).toContain("STOP:");
  project.commit({ "shop.txt": "shop cart tax total, open\n" });
  const stale = loop();
  expect(stale).toContain("is stale");
  follow(stale, "teamwork verify");
  expect(loop(0)).toContain("STOP:");
});
