import { refusal } from "../../failure.ts";
import { readRange } from "../../system/files/read.ts";
import { shownWord } from "../../text.ts";
import { chainHolds, readChain } from "../chain.ts";
import { EMPTY, type Head, NEWLINE } from "../record.ts";
import { bytesLiteral, type Connection, literal } from "./connection.ts";
import { prepareTables } from "./schema.ts";

/** A team is known by its ledger's id. Its name and its project's first commit are for `join` to find it by. */
export interface TeamRow {
  id: number;
  ledgerId: string;
  name: string;
  rootCommit: string;
  open: boolean;
}

const UPLOAD_BYTES = 256 * 1024;

const COLUMNS = `id, ledger_id AS "ledgerId", name, root_commit AS "rootCommit", open`;

export async function teamsIn(connection: Connection, ledgerId?: string): Promise<TeamRow[]> {
  if (!(await prepareTables(connection))) return [];
  const only = ledgerId === undefined ? "" : `WHERE ledger_id = ${literal(ledgerId)}`;
  return connection.query(`SELECT ${COLUMNS} FROM teamwork.teams ${only} ORDER BY name`);
}

/** A new team is closed until `openAt`, so that nobody writes to half a copy. */
export async function enrol(connection: Connection, team: Omit<TeamRow, "id" | "open">): Promise<TeamRow> {
  await prepareTables(connection, { create: true });
  const values = [team.ledgerId, team.name, team.rootCommit].map(literal).join(", ");
  const [row] = await connection.query<TeamRow>(`
    INSERT INTO teamwork.teams (ledger_id, name, root_commit) VALUES (${values})
    ON CONFLICT (ledger_id) DO UPDATE SET root_commit = excluded.root_commit RETURNING ${COLUMNS}`);
  return row as TeamRow;
}

export async function headOf(connection: Connection, team: number): Promise<Head> {
  const [head = EMPTY] = await connection.query<Head>(`
    SELECT seq::float8, hash, ends_at::float8 AS size FROM teamwork.records r
    WHERE team = ${team} ORDER BY r.seq DESC LIMIT 1`);
  return head;
}

export async function hasRecord(connection: Connection, team: number, { seq, hash }: Head): Promise<boolean> {
  const where = `team = ${team} AND seq = ${seq} AND hash = ${literal(hash)}`;
  return seq === 0 || (await connection.query(`SELECT 1 FROM teamwork.records WHERE ${where}`)).length > 0;
}

/** Copies in the records of a ledger file that the database lacks. One chain must be the start of the other. */
export async function upload(connection: Connection, team: number, ledger: string): Promise<Head> {
  let head = await headOf(connection, team);
  if (head.seq > 0 && !chainHolds(ledger, head)) {
    const message = `${connection.address.shown} has records of this team that this clone lacks.`;
    throw refusal(
      "store-differs",
      message,
      `To use those, run \`teamwork join ${shownWord(connection.address.shown)}\`.`,
    );
  }
  for (const batch of readChain(ledger, head, UPLOAD_BYTES)) {
    const bytes = readRange(ledger, head.size, batch.head.size - head.size);
    let end = 0;
    const rows = batch.records.map(({ seq, hash }) => {
      const line = bytes.subarray(end, bytes.indexOf(NEWLINE, end) + 1);
      end += line.length;
      return `(${team}, ${seq}, ${literal(hash)}, ${head.size + end}, ${bytesLiteral(line)})`;
    });
    // If another writer has taken the batch's first record number, none of the batch may be inserted.
    await connection.query(`INSERT INTO teamwork.records SELECT * FROM (VALUES ${rows.join(", ")}) AS batch
      WHERE NOT EXISTS (SELECT FROM teamwork.records WHERE team = ${team} AND seq = ${head.seq + 1})`);
    head = batch.head;
    if (!(await hasRecord(connection, team, head))) return upload(connection, team, ledger);
  }
  return head;
}

/** Opens the team to writers, unless it has records after `head`, in which case it may have moved away again. */
export async function openAt(connection: Connection, team: number, head: Head): Promise<void> {
  await connection.query(`UPDATE teamwork.teams SET open = true, moved_to = NULL, moved_by = NULL
    WHERE id = ${team} AND NOT open
    AND NOT EXISTS (SELECT FROM teamwork.records WHERE team = ${team} AND seq > ${head.seq})`);
}
