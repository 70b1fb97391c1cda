import { existsSync, renameSync } from "node:fs";
import { join, relative } from "node:path";
import { readRange, sizeOf } from "../files/read.ts";
import { removeFile, temporaryName, writeAt } from "../files/write.ts";
import { bytesLiteral, Connection, literal } from "../ledger/postgres/connection.ts";
import { isInside } from "../project/locate.ts";
import type { Submission } from "../team/tasks/task.ts";
import type { SharedTeam } from "./machine.ts";

const PART_BYTES = 2 * 1024 * 1024;

/** The logs and artifacts that a reviewer needs, by their paths in the team tree. */
export function filesOf({ paths }: SharedTeam, { runs, artifacts = [] }: Pick<Submission, "runs" | "artifacts">) {
  const logs = runs.map((run) => relative(paths.tree, join(paths.logs, `${run}.log`)));
  return [...logs, ...artifacts.map(({ keptAt }) => keptAt)];
}

/** A connection of its own, since the store's may be in a turn that is then rolled back. */
async function withFiles(team: SharedTeam, use: (connection: Connection, id: number) => Promise<void>): Promise<void> {
  const { store } = team.machine;
  const connection = new Connection(store.connection.address);
  connection.patience = store.connection.patience;
  await use(connection, await store.team()).finally(() => connection.close());
}

/** A path names one content for ever: a log by its run, an artifact by its hash. Part 0 goes last, and so says that all are there. */
export function sendFiles(team: SharedTeam, paths: readonly string[]): Promise<void> {
  return withFiles(team, async (connection, id) => {
    for (const path of paths.filter((each) => existsSync(join(team.paths.tree, each)))) {
      const file = join(team.paths.tree, path);
      for (let part = Math.floor(sizeOf(file) / PART_BYTES); part >= 0; part--) {
        const bytes = bytesLiteral(readRange(file, part * PART_BYTES, PART_BYTES));
        await connection.query(
          `INSERT INTO teamwork.files VALUES (${id}, ${literal(path)}, ${part}, ${bytes}) ON CONFLICT DO NOTHING`,
        );
      }
    }
  });
}

/** Gets those that this machine lacks and the database has. */
export function fetchFiles(team: SharedTeam, paths: readonly string[]): Promise<void> {
  const { tree } = team.paths;
  const missing = paths.filter((path) => isInside(tree, join(tree, path)) && !existsSync(join(tree, path)));
  return withFiles(team, async (connection, id) => {
    for (const path of missing) {
      const draft = temporaryName(join(tree, path));
      try {
        for (let part = 0; ; part++) {
          const [row] = await connection.query<{ bytes: Buffer }>(
            `SELECT bytes FROM teamwork.files WHERE team = ${id} AND path = ${literal(path)} AND part = ${part}`,
          );
          if (!row) break;
          writeAt(draft, part * PART_BYTES, row.bytes);
          if (row.bytes.length < PART_BYTES) renameSync(draft, join(tree, path));
        }
      } finally {
        removeFile(draft);
      }
    }
  });
}
