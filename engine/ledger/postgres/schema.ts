import { cannotAnswer, Failure } from "../../failure.ts";
import type { Connection } from "./connection.ts";

/** The first key of every advisory lock, which keeps them apart from other programs'. The second is a team's id. */
export const LOCK_SPACE = 0x7465616d;

/** Each step is run once, in order, and is never changed after a release. */
const MIGRATIONS = [
  `CREATE TABLE teamwork.teams (
     id integer GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
     ledger_id text NOT NULL UNIQUE,
     name text NOT NULL,
     root_commit text NOT NULL,
     open boolean NOT NULL DEFAULT false,
     moved_to text,
     moved_by text);
   CREATE TABLE teamwork.records (
     team integer NOT NULL,
     seq bigint NOT NULL,
     hash text NOT NULL,
     ends_at bigint NOT NULL,
     line bytea NOT NULL,
     PRIMARY KEY (team, seq));
   CREATE TABLE teamwork.files (
     team integer NOT NULL,
     path text NOT NULL,
     part integer NOT NULL,
     bytes bytea NOT NULL,
     PRIMARY KEY (team, path, part));
   CREATE TABLE teamwork.supervisors (
     team integer NOT NULL,
     machine text NOT NULL,
     agents jsonb,
     since timestamptz NOT NULL,
     until timestamptz NOT NULL,
     PRIMARY KEY (team, machine));`,
  `CREATE TABLE teamwork.drivers (
     team integer NOT NULL,
     driver text NOT NULL,
     seen timestamptz NOT NULL,
     PRIMARY KEY (team, driver));`,
];

const NO_SUCH_TABLE = "42P01";

async function versionOf(connection: Connection): Promise<number> {
  try {
    const [row] = await connection.query<{ version: number }>("SELECT max(version) AS version FROM teamwork.versions");
    return row?.version ?? 0;
  } catch (error) {
    if (error instanceof Failure && Reflect.get(error.data ?? {}, "sqlState") === NO_SUCH_TABLE) return 0;
    throw error;
  }
}

/** Brings the tables up to date. Without `create`, a database that has none is left alone, and the answer is false. */
export async function prepareTables(connection: Connection, { create = false } = {}): Promise<boolean> {
  const version = await versionOf(connection);
  if (version > MIGRATIONS.length) {
    const message = `The tables at ${connection.address.shown} are version ${version}, and this teamwork knows ${MIGRATIONS.length}.`;
    throw cannotAnswer("store-newer", message, "Upgrade teamwork.");
  }
  if (version === MIGRATIONS.length || (version === 0 && !create)) return version > 0;
  const steps = MIGRATIONS.map(
    (step, at) => `IF NOT EXISTS (SELECT FROM teamwork.versions WHERE version = ${at + 1}) THEN
      ${step} INSERT INTO teamwork.versions VALUES (${at + 1}); END IF;`,
  );
  // The schema is looked for first, since a user who was given one may have no right to create any.
  await connection.query(`BEGIN ISOLATION LEVEL READ COMMITTED;
    SELECT pg_advisory_xact_lock(${LOCK_SPACE}, 0);
    DO $$ BEGIN
      IF NOT EXISTS (SELECT FROM pg_namespace WHERE nspname = 'teamwork') THEN CREATE SCHEMA teamwork; END IF;
      CREATE TABLE IF NOT EXISTS teamwork.versions (version integer PRIMARY KEY);
      ${steps.join("\n")}
    END $$;
    COMMIT`);
  return true;
}
