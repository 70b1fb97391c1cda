// Adds, claims and drops tasks through the built library until it is killed, and prints each yes.
import fs, { writeSync } from "node:fs";
import { openTeam } from "../../dist/index.js";

// An append takes microseconds. Drawn out, it is where most kills and pauses strike, and where writers overtake.
for (const name of ["linkSync", "writeSync", "fdatasyncSync"]) {
  const real = fs[name];
  fs[name] = (...args) => {
    Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, Math.random() * 10);
    return real(...args);
  };
}

const [lane, life] = process.argv.slice(2);
const team = await openTeam();

async function run(command, input) {
  const { exit, json, text } = await team.run(command, input);
  if (exit === 0) writeSync(1, `${JSON.stringify({ command, lane, id: json.task.id, title: json.task.title })}\n`);
  else if (json.error.code !== "nothing-ready") throw new Error(text);
  return json.task;
}

for (let number = 0; ; number++) {
  // Half as many adds as claims, so that the lanes contend for the same task.
  if (number % 2 === 0)
    await run("task add", { role: "developer", title: `${life}.${number}`, body: "word ".repeat((number % 3) * 900) });
  const task = await run("task next", { agent: lane });
  if (task) await run("task set", { task: task.id, status: "dropped", reason: "Claimed." });
}
