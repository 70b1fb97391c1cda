import { existsSync, renameSync, statSync } from "node:fs";
import { join, relative } from "node:path";
import { bytesLiteral, Connection, literal } from "../../ledger/postgres/connection.ts";
import { listNames, readRange, sizeOf } from "../../system/files/read.ts";
import { removeFile, temporaryName, writeAt } from "../../system/files/write.ts";
import { isInside } from "../../system/git/locate.ts";
import type { Submission } from "../../team/tasks/task.ts";
import type { SharedTeam } from "./machine.ts";

const PART_BYTES = 2 * 1024 * 1024;

/** The logs and artifacts that a reviewer needs, by their paths in the team tree. */
export function filesOf({ paths }: SharedTeam, { runs, artifacts = [] }: Pick<Submission, "runs" | "artifacts">) {
  const logs = runs.map((run) => relative(paths.tree, join(paths.logs, `${run}.log`)));
  return [...logs, ...artifacts.map(({ keptAt }) => keptAt)];
}

export function filesInReview(team: SharedTeam): string[] {
  return team.state.tasks
    .filter(({ submission }) => submission)
    .flatMap(({ submission }) => (submission ? filesOf(team, submission) : []));
}

/** Uses a connection of its own, since the store's may be in a transaction that is then rolled back. */
async function withFiles(team: SharedTeam, use: (connection: Connection, id: number) => Promise<void>): Promise<void> {
  const { store } = team.machine;
  const connection = new Connection(store.connection.address);
  connection.retryPolicy = store.connection.retryPolicy;
  await use(connection, await store.team()).finally(() => connection.close());
}

/**
 * A path's content never changes: a log is named by its run, an artifact by its hash. Part 0 is sent last, to mark the
 * file as whole.
 */
export function sendFiles(team: SharedTeam, paths: readonly string[]): Promise<void> {
  return withFiles(team, async (connection, id) => {
    for (const path of paths) {
      const file = join(team.paths.tree, path);
      const sent = `SELECT 1 FROM teamwork.files WHERE team = ${id} AND path = ${literal(path)} AND part = 0`;
      if (!statSync(file, { throwIfNoEntry: false })?.isFile() || (await connection.query(sent)).length > 0) continue;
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

/** Before a team leaves a database, which may hold the only copy of what other machines made. */
export function fetchEveryFile(team: SharedTeam): Promise<void> {
  return withFiles(team, async (connection, id) => {
    const rows = await connection.query<{ path: string }>(
      `SELECT path FROM teamwork.files WHERE team = ${id} AND part = 0`,
    );
    const paths = rows.map(({ path }) => path);
    await fetchFiles(team, paths);
  });
}

/** After a team arrives in one: what reviews need now, and every artifact that an audit may ask for. */
export function sendEveryFile(team: SharedTeam): Promise<void> {
  const within = (folder: string): string[] =>
    listNames(join(team.paths.tree, folder)).map((name) => `${folder}/${name}`);
  const artifacts = within("Agents").flatMap((agent) => within(`${agent}/Artifacts`));
  return sendFiles(team, [...new Set([...filesInReview(team), ...artifacts])]);
}
