import { mkdirSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { ms, peakMemory, printTable, race, type Subject } from "./measure.ts";
import { BenchTeam } from "./teams.ts";

const ROUNDS = 3;

/** How many tasks, and how many sentences of about 90 bytes each has. Real backlogs come near the last. */
const SIZES = [
  [10_000, 5],
  [20_000, 5],
  [10_000, 26],
] as const;

/** Each sentence has a path in it. A third are closed, and most wait for one or two others. */
function sample(number: number, sentences: number) {
  return {
    number,
    title: `Handle case ${number} of the order export`,
    text: `The export in src/orders/export.ts stops on case ${number}, and the customer sees nothing. `
      .repeat(sentences)
      .trim(),
    points: [`Case ${number} is exported with every column`, "A failure is shown to the customer, with its cause"],
    closed: number % 3 === 0,
    deps: [number - 1, number - 7].filter((dep) => dep > 0 && dep % 4 !== 0),
  };
}

type Sample = ReturnType<typeof sample>;

const WRITERS: Record<string, (folder: string, tasks: Sample[]) => void> = {
  beads(folder, tasks) {
    const records = tasks.map(({ number, title, text, points, closed, deps }) => ({
      id: `shop-${number}`,
      title,
      description: text,
      acceptance_criteria: points.map((point) => `- ${point}`).join("\n"),
      status: closed ? "closed" : "open",
      priority: number % 5,
      issue_type: "task",
      created_at: "2030-01-01T12:00:00Z",
      updated_at: "2030-01-02T12:00:00Z",
      dependencies: deps.map((dep) => ({ issue_id: `shop-${number}`, depends_on_id: `shop-${dep}`, type: "blocks" })),
    }));
    writeFileSync(join(folder, "issues.jsonl"), records.map((record) => `${JSON.stringify(record)}\n`).join(""));
  },
  "Backlog.md"(folder, tasks) {
    mkdirSync(join(folder, "backlog/tasks"), { recursive: true });
    for (const { number, title, text, points, closed, deps } of tasks) {
      const waits = deps.map((dep) => `\n  - task-${dep}`).join("") || " []";
      const front = `id: task-${number}\ntitle: ${title}\nstatus: ${closed ? "Done" : "To Do"}\nassignee:\n  - '@agent'\ncreated_date: '2030-01-01 12:00'\nlabels: [export]\ndependencies:${waits}\npriority: high`;
      const list = points.map((point, at) => `- [ ] #${at + 1} ${point}`).join("\n");
      writeFileSync(
        join(folder, `backlog/tasks/task-${number} - Case-${number}.md`),
        `---\n${front}\n---\n\n## Description\n\n${text}\n\n## Acceptance Criteria\n<!-- AC:BEGIN -->\n${list}\n<!-- AC:END -->\n`,
      );
    }
  },
  "Task Master"(folder, samples) {
    const tasks = samples.map(({ number, title, text, points, closed, deps }) => ({
      id: number,
      title,
      description: points[0],
      details: text,
      testStrategy: points[1],
      status: closed ? "done" : "pending",
      priority: "medium",
      dependencies: deps,
      subtasks: [],
    }));
    writeFileSync(join(folder, "tasks.json"), JSON.stringify({ master: { tasks } }, null, 2));
  },
};

export function importing(folder: string): void {
  const project = join(folder, "importing");
  const before = (): BenchTeam => {
    rmSync(project, { recursive: true, force: true });
    return new BenchTeam(project);
  };
  const rows = Object.entries(WRITERS).flatMap(([format, write]) =>
    SIZES.map(([size, sentences]) => {
      const source = join(folder, `${format}-${size}-${sentences}`);
      mkdirSync(source);
      const tasks = Array.from({ length: size }, (_, at) => sample(at + 1, sentences));
      write(source, tasks);
      const team = before();
      const { created } = JSON.parse(team.teamwork("import", source, "--json"));
      if (created !== size) throw new Error(`${created} of ${size} tasks came from ${format}.`);
      const again = team.subject(["import", source]);
      const fresh: Subject = { ...again, before };
      const [[first = 0], [second = 0]] = [race([fresh], ROUNDS), race([again], ROUNDS)];
      const text = `${((tasks[0]?.text.length ?? 0) / 1000).toFixed(1)} kB`;
      return [
        format,
        size.toLocaleString("en"),
        text,
        ms(first),
        `${Math.round(peakMemory(fresh, 0))} MiB`,
        ms(second),
      ];
    }),
  );
  printTable(
    "Importing a backlog",
    ["Format", "Tasks", "Body", "First import", "Peak memory", "Again, unchanged"],
    rows,
  );
}
