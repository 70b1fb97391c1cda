import { readBacklog } from "../records/imports/read.ts";
import { FORMAT_NAMES, type Remark } from "../team/imports/item.ts";
import { decideImport } from "../team/imports/rules.ts";
import { findRole } from "../team/roster/names.ts";
import type { Turn } from "../team/turn.ts";
import { count, lines, oneLine } from "../text.ts";
import { command, f } from "./core/command.ts";
import { pagedLines } from "./parts/paged-text.ts";

const REMARKS_SHOWN = 10;

function remarkLines(heading: string, remarks: readonly Remark[], limit = REMARKS_SHOWN): string[] {
  if (remarks.length === 0) return [];
  return [heading, ...pagedLines(remarks, limit, ({ source, reason }) => `  ${oneLine(`${source}: ${reason}`, 400)}`)];
}

command({
  name: "import",
  summary: "Bring in a beads, Backlog.md or Task Master backlog, or what has changed in it",
  access: { effect: "changes", who: "anyone", from: "mcp" },
  args: ["path"],
  input: () => ({
    path: f.text("issues.jsonl, a backlog folder, tasks.json, or the project that holds one"),
    role: f.optional(f.name("whose queue new tasks go in (default developer)")),
    dryRun: f.flag("report what would happen, and record nothing"),
    name: f.optional(f.label("which backlog this is, where its path and titles would mislead")),
    limit: f.optional(f.whole(`the most skipped records and warnings to show; 0 shows all (default ${REMARKS_SHOWN})`)),
  }),
  async run({ path, role = "developer", dryRun = false, name }, caller) {
    const session = caller.forLatestBrief();
    findRole(session.state.roster, role);
    const reading = await readBacklog(session, path);
    const size = reading.items.length;
    session.progress(`[${size}/${size}] ${dryRun ? "Comparing" : "Recording"}`);
    const rule = (turn: Turn) => decideImport(turn, reading, { role, name });
    const { report } = dryRun ? rule(session.turn()) : await session.decide(rule);
    return { format: reading.format, dryRun, ...report };
  },
  text: (
    { format, backlog, dryRun, created, updated, unchanged, closed, skipped, warnings, first, last },
    { limit },
  ) => {
    const from = `${FORMAT_NAMES[format]}${backlog === format ? "" : ` (${backlog})`}`;
    const range = created === 0 ? "" : ` (${first}${created > 1 ? ` to ${last}` : ""})`;
    return lines(
      `${dryRun ? "Would import" : "Imported"} from ${from}: ${created} created${range}, ${updated} updated, ${unchanged} unchanged, ${skipped.length} skipped.`,
      closed > 0 && `Closed as imported, not as proved: ${count(closed, "task")}.`,
      remarkLines("Skipped:", skipped, limit),
      remarkLines("Warnings:", warnings, limit),
      dryRun && "Nothing was recorded.",
    );
  },
});
