import { existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished } from "vitest";
import { team } from "../../support/project.ts";
import { steps } from "./model.ts";

export const submit = (id, test = "test -e .git") =>
  `teamwork commit --task ${id} --type feat --deliverable "a greeting" --all && teamwork selfcheck ${id} --note "Done." --test "${test}"`;
export const pass = (id, evidence = "test -e .git") => `teamwork review ${id} --result pass --evidence "${evidence}"`;
export const deliver = (id) => `echo Hello > ${id}.txt && ${submit(id)}`;

export const assignmentOf = ({ packet }) => /# Your assignment: (.*)/.exec(packet)[1];

const prove = (_, packet) =>
  (packet.match(/teamwork (tests add --layer \w+ --area|tests run TS|criteria verify AC).*/g) ?? []).map((command) =>
    command.replace("<command>", "npm test"),
  );

/** A model that tells its assignment from the packet, as a real one must. Each part gives the steps of one run. */
export function byAssignment({ plan, work = (id) => [deliver(id)], review = (id) => [pass(id)] } = {}) {
  return (request) => {
    const what = assignmentOf(request);
    const [id] = /T-\d+/.exec(what) ?? [];
    const part = what === "plan" ? plan : what.startsWith("review") ? review : id ? work : prove;
    return steps(...part(id, request.packet))(request);
  };
}

/** A team with a developer for each of its tasks. */
export async function withTasks(count = 1, options = {}) {
  const project = await team({ agents: `ceo,${"developer,".repeat(count)}reviewer`, ...options });
  for (let at = 1; at <= count; at++)
    await project.ok("task", "add", "developer", `Part ${at}`, "--paths", `T-000${at}.txt`);
  return project;
}

export function logsOf(project) {
  const folder = existsSync(join(project.root, ".pi")) && project.tree("Runtime/Logs");
  return (existsSync(folder) ? readdirSync(folder) : [])
    .map((name) => `--- ${name}\n${project.read(join(folder, name))}`)
    .join("");
}

export function startRun(project, ...args) {
  const running = project.start("run", "--max-runs", "15", "--json", ...args);
  onTestFinished(() => {
    running.child.kill();
    return running.done;
  });
  return running;
}

/** `teamwork run`, to its end. With tasks and no brief, that is exit 4 once they have landed. */
export async function supervise(project, exit, ...args) {
  const result = await startRun(project, ...args).done;
  expect(result.exit, result.stdout + result.stderr + logsOf(project)).toBe(exit);
  return result;
}

export function expectLanded(project, count = 1) {
  const done = project.events("task.closed").filter(({ status }) => status === "done");
  expect(done, logsOf(project)).toHaveLength(count);
}
