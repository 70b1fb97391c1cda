// A scripted lane: the plan is six files, one a task. While `$HOME/hold` exists, work stalls halfway.
import { spawnSync } from "node:child_process";
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";

const { TEAMWORK_WORK: work, TEAMWORK_TASK: id, TEAMWORK_AGENT: me, HOME } = process.env;
const FILES = [1, 2, 3, 4, 5, 6].map((number) => `T-000${number}.txt`);
const ALL = `cat ${FILES.join(" ")}`;
readFileSync(0);

function teamwork(...args) {
  const { status, stdout } = spawnSync("teamwork", [...args, "--json"], { encoding: "utf8" });
  console.log(`teamwork ${args.join(" ")} (exit ${status}) ${status === 0 ? "" : stdout}`);
  return JSON.parse(stdout);
}

const turns = {
  plan() {
    for (const file of FILES) teamwork("task", "add", "developer", `Write ${file}`);
    teamwork("criteria", "add", "Every file is there", "--owner", "developer", "--check", ALL);
  },

  async work() {
    writeFileSync(`${id}.txt`, `${me}\n`);
    while (existsSync(`${HOME}/hold`)) {
      writeFileSync(`${HOME}/holding`, id);
      await sleep(100);
    }
    teamwork("commit", "--type", "feat", "--deliverable", `write ${id}`, "--all");
    teamwork("selfcheck", id, "--note", "Written.", "--test", `cat ${id}.txt`);
  },

  review() {
    readFileSync(`${id}.txt`);
    teamwork("review", id, "--result", "pass", "--evidence", `cat ${id}.txt`);
  },

  fix() {
    for (const { code, subject, fix } of teamwork("loop").reasons.filter(({ lane }) => lane === me)) {
      const layer = /--layer (\w+)/.exec(fix)?.[1];
      if (layer) teamwork("tests", "run", teamwork("tests", "add", "--layer", layer, "--command", ALL).test.id);
      if (code === "criterion-unproved") teamwork("criteria", "verify", subject);
    }
  },
};

await turns[work]();
