import { execFileSync } from "node:child_process";
import { existsSync, mkdirSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { run } from "./measure.ts";
import { makeRepository } from "./teams.ts";

export const PEER = "backlog.md@1.52.0";

/** Installs the peer outside this package, once, and returns its native binary. */
export function installPeer(): string {
  const prefix = join(tmpdir(), `teamwork-bench-${PEER}`);
  const binary = join(prefix, "node_modules", `backlog.md-${process.platform}-${process.arch}`, "backlog");
  if (!existsSync(binary))
    execFileSync("npm", ["install", "--prefix", prefix, "--ignore-scripts", "--silent", PEER], { stdio: "inherit" });
  return binary;
}

export function seedPeer(binary: string, folder: string, tasks: number): void {
  makeRepository(folder);
  run(
    binary,
    "init bench --defaults --integration-mode none --include-remote false --auto-open-browser false".split(" "),
    folder,
  );
  mkdirSync(join(folder, "backlog/tasks"), { recursive: true });
  for (let number = 1; number <= tasks; number++) {
    const deps = number % 3 === 0 ? `[TASK-${number - 1}]` : "[]";
    const fields = [
      `id: TASK-${number}`,
      `title: Task ${number}`,
      "status: To Do",
      "assignee: []",
      "created_date: '2026-01-01'",
      "labels: []",
      `dependencies: ${deps}`,
    ];
    writeFileSync(join(folder, `backlog/tasks/task-${number} - Task-${number}.md`), `---\n${fields.join("\n")}\n---\n`);
  }
  run("git", ["add", "-A"], folder);
  run("git", ["-c", "gc.auto=0", "commit", "-qm", "seed"], folder);
}
