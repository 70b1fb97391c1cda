import { findTeam } from "../delivery/open-team.ts";
import { Exit } from "../failure.ts";
import { LedgerDamage } from "../ledger/record.ts";
import type { Restoration } from "../ledger/restore.ts";
import { teamPaths } from "../project/paths.ts";
import type { Exported } from "../records/audit/export.ts";
import { maskText } from "../system/secrets/mask.ts";
import { parseName } from "../team/roster/names.ts";
import { count, lines, short } from "../text.ts";
import { bareCommand, command, f } from "./core/command.ts";
import { withSession } from "./core/execute.ts";
import { eventLine } from "./parts/event-text.ts";

const integrity = () => import("../delivery/loop/integrity.ts");

const MOST_EVENTS_SHOWN = 10;

command({
  name: "ledger show",
  summary: "Show the latest records",
  access: { effect: "reads", who: "anyone", from: "box" },
  presets: { tail: "20" },
  input: () => ({ tail: f.optional(f.whole("how many; 0 shows all (default 20)")) }),
  run: async ({ tail = 20 }, { team }) => ({
    records: await team.store.last(team.head, tail === 0 ? team.head.seq : tail),
    total: team.head.seq,
  }),
  text: ({ records }) =>
    lines(
      records.flatMap((record) => [
        ...record.events.slice(0, MOST_EVENTS_SHOWN).map((event) => eventLine(record, event)),
        ...(record.events.length > MOST_EVENTS_SHOWN
          ? [`#${record.seq} and ${record.events.length - MOST_EVENTS_SHOWN} more events`]
          : []),
      ]),
    ),
});

bareCommand({
  name: "ledger verify",
  summary: "Rehash the ledger, and check it against the last known head, every landing's trailer and the manifest",
  access: { effect: "reads", who: "anyone", from: "box" },
  input: () => ({
    file: f.limited(
      { effect: "probes", from: "mcp" },
      f.optional(f.text("check this exported ledger instead; it needs a clone and no team")),
    ),
  }),
  async runBare({ file }, caller) {
    const { verifyExported, verifyWithManifest } = await import("../records/audit/verify.ts");
    return file === undefined ? verifyWithManifest(findTeam(caller)) : verifyExported(file, caller);
  },
  exit: ({ intact }) => (intact ? Exit.yes : Exit.no),
  text: ({ intact, records, head, trailers, problems, gaps, notes, hint }) =>
    lines(
      intact
        ? `Intact: ${count(records, "record")}, head ${short(head)}, ${count(trailers, "commit trailer")} checked.`
        : "The ledger is NOT intact.",
      problems,
      gaps,
      notes,
      hint,
    ),
});

const exporting = bareCommand({
  name: "ledger export",
  summary: "Write the board, the archive, the decisions and an audit manifest to docs/Team",
  access: { effect: "changes", who: "anyone", from: "mcp" },
  input: () => ({
    commit: f.flag("commit those files, and nothing else, on the base"),
    withLedger: f.flag("add the ledger itself, so that anyone can check it from a clone"),
  }),
  async runBare(options, caller): Promise<Exported> {
    const { brokenChain, exportTeam } = await import("../records/audit/export.ts");
    try {
      return await withSession(exporting, options, caller, (session) => exportTeam(session, options));
    } catch (error) {
      throw error instanceof LedgerDamage ? brokenChain([error.message]) : error;
    }
  },
  text: ({ files, records, head, committed, setAside }) =>
    lines(
      `Exported ${count(records, "record")}, head ${short(head)}: ${files.join(", ")}.`,
      setAside.map((path) => `A file that no export had written was in the way; it is kept at ${path}.`),
      committed && (committed.length > 0 ? `Committed ${count(committed.length, "file")}.` : "Nothing new to commit."),
    ),
});

const restore = bareCommand({
  name: "ledger restore",
  summary: "Put the ledger back from its copy in git's directory, keeping whatever it replaces",
  access: { effect: "changes", who: "person", from: "mcp" },
  input: () => ({ acceptLoss: f.optional(f.text("go on without records that are gone from both, for this reason")) }),
  async runBare({ acceptLoss }, caller): Promise<Partial<Restoration> & { restored: boolean }> {
    const place = findTeam(caller);
    const { restoreTeamLedger, verifyLedger } = await integrity();
    const typed = caller.env.TEAMWORK_AGENT || caller.by || "ceo";
    const by = parseName(typed).instance ?? typed.toLowerCase();
    const { intact } = await verifyLedger(place);
    // Write the tree's ignore file first, so that a crash cannot leave a ledger where git would track it.
    (await import("../records/setup/create.ts")).fillInTree(place.project, teamPaths(place.project, place.name));
    const restoration = intact
      ? undefined
      : await restoreTeamLedger(place, by, acceptLoss && (await maskText(acceptLoss)));
    await withSession(restore, {}, caller, async (session) => {
      await session.commit(() => []);
      (await import("../delivery/checks/artifacts.ts")).restoreArtifacts(session.team);
    });
    return { restored: !intact, ...restoration };
  },
  text: ({ restored, records = 0, from, keptAt, lost }) =>
    restored
      ? lines(
          `Restored ${count(records, "record")} from ${from}.`,
          keptAt && `What was there is kept in the team tree, at ${keptAt}.`,
          lost === 0 && "It is on record that history was rewritten.",
          !!lost && `The loss of at least ${count(lost, "record")} is on record.`,
        )
      : "The ledger is intact; nothing was replaced.",
});
