import { existsSync } from "node:fs";
import { createServer } from "node:net";
import { join } from "node:path";
import { expect, test } from "vitest";
import { until } from "../../agents/supervisor/scripted.ts";
import { team } from "../../support/project.ts";

function freePort() {
  return new Promise((settle) => {
    const server = createServer().listen(0, "127.0.0.1", () => {
      const { port } = server.address();
      server.close(() => settle(port));
    });
  });
}

/** Two tasks, of which the second runs its gate while the first is in the middle of its own. */
async function overlapping(files, changes, command) {
  const project = await team({ files });
  await project.ok("gates", "add", "test", "--command", "sh gate.sh");
  const tasks = [await project.begin(), await project.begin({ lane: "developer-2" })];
  for (const [at, task] of tasks.entries()) project.commit(changes[at], { cwd: task.worktree });
  const check = (task) => project.run(...command(task));
  const first = check(tasks[0]);
  await until(() => existsSync(join(project.home, "holding")));
  const exits = (await Promise.all([first, check(tasks[1])])).map(({ exit }) => exit);
  return { exits, open: (await project.ok("task", "list")).total };
}

const selfcheck = ({ id, owner }) => ["selfcheck", id, "--by", owner, "--note", "Done.", "--test", "test -e .git"];
const HOLD = 'if [ -e first ]; then touch "$HOME/holding"; until [ -e "$HOME/done" ]; do sleep 0.05; done; fi';

test("a broken branch does not pass by another's server on a fixed port", async () => {
  const port = await freePort();
  const files = {
    "answer.txt": "ok",
    "server.js": `const fs = require("fs"); require("http").createServer((_, out) => out.end(fs.readFileSync("answer.txt"))).on("error", () => fs.writeFileSync("up", "")).listen(${port}, "127.0.0.1", () => fs.writeFileSync("up", ""));`,
    "gate.sh": `node server.js >/dev/null 2>&1 &\nuntil [ -e up ]; do sleep 0.05; done\n${HOLD}\nnode -e 'fetch("http://127.0.0.1:${port}").then((r) => r.text()).then((t) => process.exit(t === "ok" ? 0 : 1))'\nresult=$?; touch "$HOME/done"; exit $result\n`,
  };

  expect(
    await overlapping(files, [{ first: "" }, { "answer.txt": "broken" }], ({ id }) => ["gates", "run", "--task", id]),
  ).toEqual({ exits: [0, 1], open: 2 });
});

test("a sound branch does not fail by another's hold on something shared, nor is a repair filed", async () => {
  const gate = `mkdir "$HOME/taken" || { touch "$HOME/done"; exit 1; }\n${HOLD}\nrmdir "$HOME/taken"\n`;

  expect(await overlapping({ "gate.sh": gate }, [{ first: "" }, { second: "" }], selfcheck)).toEqual({
    exits: [0, 0],
    open: 2,
  });
});

test("a server that one check leaves behind does not answer for the next", async () => {
  const port = await freePort();
  const project = await team({
    files: {
      "answer.txt": "ok",
      "server.js": `const text = require("fs").readFileSync("answer.txt"); require("http").createServer((_, out) => out.end(text)).on("error", () => {}).listen(${port}, "127.0.0.1"); setTimeout(process.exit, 30000);`,
      "check.js": `require("child_process").spawn("node", ["server.js"], { detached: true, stdio: "ignore" }).unref();
        const ask = () => fetch("http://127.0.0.1:${port}").then((r) => r.text()).then((t) => process.exit(t === "ok" ? 0 : 1), () => setTimeout(ask, 50)); ask();`,
    },
  });
  await project.ok("gates", "add", "test", "--command", "node check.js");
  await project.ok("gates", "run");

  project.commit({ "answer.txt": "broken" });

  await project.exits(1, "gates", "run");
});
