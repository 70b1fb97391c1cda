import { existsSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished } from "vitest";
import { laneScript } from "../../support/lane-script.ts";
import { team } from "../../support/project.ts";

const STEPS = `
first() { mkdir "$notes/$1" 2>/dev/null; }
await() { while [ ! -e "$notes/$1" ]; do sleep 0.05; done; }
`;

export async function until(check, what = String(check)) {
  await expect.poll(check, { timeout: 60_000, interval: 40, message: what }).toBeTruthy();
}

/** Gives a project a shell script as its lane. `first NAME` is true once; `await NAME` waits for `note(NAME)`. */
export function script(project, lanes = {}) {
  const notes = join(project.folder, "notes");
  project.write(join(notes, "runs"), "", { flag: "a" });
  project.write(
    join(notes, "lane.sh"),
    `notes='${notes}' task=$TEAMWORK_TASK me=$TEAMWORK_AGENT packet=$(cat)
printf '%s\\n' "$packet" > "$notes/packet-$me"
echo $me $TEAMWORK_WORK $task >> "$notes/runs"
${STEPS}
${laneScript(lanes, "ls README.md")}`,
  );
  const host = ["--host", "command", "--lane-command", `sh '${join(notes, "lane.sh")}'`];
  onTestFinished(() => (existsSync(join(project.root, ".pi")) ? project.run("down") : undefined));
  return Object.assign(project, {
    host,
    notes,
    runs: () => project.read(join(notes, "runs")).split("\n").filter(Boolean),
    packet: (agent) => project.read(join(notes, `packet-${agent}`)),
    note: (name) => project.write(join(notes, name), ""),
    noted: (name) => existsSync(join(notes, name)),
    supervise: (exit, ...args) => project.exits(exit, "run", ...args, ...host),
    up: (...args) => project.ok("up", ...args, ...host),
  });
}

export async function scripted(lanes, options) {
  return script(await team({ agents: "ceo,developer,reviewer", ...options }), lanes);
}

/** The brief's last word is the file that it asks for. */
export const BY_NAME = {
  plan: `name=$(printf '%s\\n' "$packet" | sed -n '/^Brief .*words:/{n;s/.* //p}')
    teamwork gates add test --command 'test -e .git'
    teamwork criteria add "$name is there" --owner developer --check "test -f $name"
    teamwork task add developer "Make $name"`,
  work: `name=$(printf '%s\\n' "$packet" | sed -n 's/^Goal: Make //p'); touch "$notes/began-$name"
    test "$name" != slow || await go
    echo "$task" > "\${name:-$task}"; submit`,
};
