import { execFile } from "node:child_process";
import { join } from "node:path";
import { promisify } from "node:util";
import { expect, test } from "vitest";
import { copyPackage } from "../../support/package.ts";
import { REPOSITORY, team } from "../../support/project.ts";

const USE = `import { openTeam } from "teamwork";
declare const console: { log(text: string): void };

const team = await openTeam({ by: "ceo" });
const added = await team.run("task add", { role: "developer", title: "First" });
const id: string = added.ok ? added.json.task.id : added.json.error.hint;
(await team.task(id)).deps.push("T-0999");

const followed: string[] = [];
for await (const { events } of team.follow()) {
  followed.push(...events.map(({ type }) => type));
  if (followed.length > 1) break;
  void team.run("task next", {}, { by: "developer-1" });
}
const seqs: number[] = [];
for await (const { seq } of team.records({ after: 1 })) seqs.push(seq);

const refusals = await Promise.all(["run", "nope", "task show"].map((name) => team.run(name)));
console.log(JSON.stringify({
  name: team.name,
  followed,
  seqs,
  tasks: await team.tasks({ status: ["doing"] }),
  verdict: (await team.verdict()).verdict,
  refusals: refusals.map((result) => !result.ok && result.json.error.code),
  thrown: await team.task("T-0404").catch((error) => error.code),
  // @ts-expect-error
  typo: team.taks,
}));
const waiting = team.follow({ after: 1000 })[Symbol.asyncIterator]().next();
await team.close();
await waiting;
`;

test("an installed package gives a typed API that opens a team, reads it, follows it and runs commands", async () => {
  const project = await team();
  copyPackage(join(project.root, "node_modules/teamwork"));
  project.write("use.mts", USE);
  const run = (program, ...args) => promisify(execFile)(program, args, { cwd: project.root, env: project.env });

  const options = "--strict --module nodenext --target es2022 --lib es2022 use.mts".split(" ");
  await run(join(REPOSITORY, "node_modules/.bin/tsc"), ...options);
  const { stdout, stderr } = await run(process.execPath, "use.mjs");

  expect(stderr).toBe("");
  expect(JSON.parse(stdout)).toEqual({
    name: "Shop",
    followed: ["task.added", "task.claimed"],
    seqs: project.records().flatMap(({ seq }) => (seq > 1 ? seq : [])),
    tasks: (await project.ok("task", "list")).tasks,
    verdict: "CONTINUE",
    refusals: ["needs-a-process", "unknown-command", "bad-input"],
    thrown: (await project.exits(2, "task", "show", "T-0404")).error.code,
  });
});
