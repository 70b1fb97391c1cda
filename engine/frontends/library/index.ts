import { resolve } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { type CommandOutcome, failureOutcome, type Input } from "../../commands/core/execute.ts";
import { openTeam as open } from "../../delivery/open-team.ts";
import { cannotAnswer } from "../../failure.ts";
import { EMPTY, type Head } from "../../ledger/record.ts";
import type { Caller } from "../../project/session.ts";
import { objectionToRuntime } from "../../system/runtime.ts";
import { printable } from "../../text.ts";
import { findCommand } from "../catalog.ts";
import { Embedded } from "../embedded.ts";
import type { DocumentOf, LedgerRecord, OpenTeam, Result, Team } from "./api.ts";

const POLL_MS = 100;

/** Reads through a team of its own, so that a slow consumer holds up no command. */
async function* recordsAfter(caller: Caller, after: number, known: Head, goesOn: () => boolean) {
  const team = await open(caller);
  try {
    let head = after >= known.seq ? known : EMPTY;
    for (;;) {
      for await (const batch of team.store.read(head)) {
        yield* batch.records.filter(({ seq }) => seq > after) as LedgerRecord[];
        head = batch.head;
      }
      if (!goesOn()) return;
      await sleep(POLL_MS);
    }
  } finally {
    team.close();
  }
}

function resultOf<Document>({ exit, failed, json, text }: CommandOutcome): Result<Document> {
  return {
    exit,
    ok: !failed,
    // A document can share parts of the open team's state, which its reader must not be able to change.
    json: JSON.parse(JSON.stringify(json)),
    text: printable(text()),
  };
}

export const openTeam: OpenTeam = async ({ project = ".", team, by, env = process.env } = {}) => {
  const objection = objectionToRuntime(process.platform, process.versions.node);
  if (objection) throw cannotAnswer(objection.code, objection.message, objection.hint);
  const embedded = new Embedded();
  const cwd = resolve(project);
  const { name, head } = await embedded.lend({ cwd, env, team });
  const caller: Caller = { cwd, env, team: name, by };
  let closed = false;

  const run: Team["run"] = async (command, input, options) => {
    const outcome = await findCommand(command).then(
      (found) => embedded.execute(found, input ?? {}, { ...caller, by: options?.by ?? by }),
      failureOutcome,
    );
    if (closed) await embedded.close();
    return resultOf(outcome);
  };
  const read = async <Name extends string>(command: Name, input?: Input): Promise<DocumentOf<Name>> => {
    const result = await run(command, input);
    if (result.ok) return result.json;
    throw Object.assign(new Error(result.json.error.message), result.json.error);
  };

  return {
    name,
    run,
    tasks: async (filter) => (await read("task list", { ...filter, limit: 0 })).tasks,
    task: async (task) => (await read("task show", { task })).task,
    verdict: () => read("loop"),
    records: ({ after = 0 } = {}) => recordsAfter(caller, after, head, () => false),
    follow: ({ after = head.seq, signal } = {}) => recordsAfter(caller, after, head, () => !closed && !signal?.aborted),
    close() {
      closed = true;
      return embedded.close();
    },
  };
};
