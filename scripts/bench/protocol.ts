import { join } from "node:path";
import type { TeamEvent } from "../../engine/team/events.ts";
import { formatId } from "../../engine/team/ids.ts";
import { BARE_NODE, ms, printTable, race, type Subject, times } from "./measure.ts";
import { BenchTeam } from "./teams.ts";

const STORED = 10_000;
const WORDS = "cache parser retry schema token index queue socket render import locale budget cursor mirror".split(" ");

export function sentence(number: number): string {
  return `Note ${number}: the ${Array.from({ length: 12 }, (_, at) => WORDS[(number * (at + 3) + at * at) % WORDS.length]).join(" ")}.`;
}

/** Memories that have been moved down to the archive, and messages that nobody has read. */
export function* stored(amount: number): Generator<[string, TeamEvent[]]> {
  for (let number = 1; number <= amount; number++) {
    const at = new Date().toISOString();
    const entry = {
      id: formatId("MEM", number),
      scope: "developer",
      text: sentence(number),
      importance: number % 6,
      uses: 1,
      author: "developer-1",
      at,
    } as const;
    yield [
      "developer-1",
      [
        { type: "memory.saved", entry: { ...entry, tier: "short" } },
        { type: "memory.archived", entry: { ...entry, tier: "archive" } },
      ],
    ];
    yield ["ceo", [{ type: "message.sent", message: number, to: ["developer-1"], text: sentence(number) }]];
  }
}

export function memoryAndMessages(folder: string): void {
  const team = new BenchTeam(join(folder, "protocol"));
  team.addOpenTasks(100);
  team.append(stored(STORED));
  // Both tiers above the archive are filled, so that each further entry moves others down.
  for (let number = 1; number <= 90; number++) team.teamwork("remember", "developer-1", sentence(STORED + number));
  const subjects: [string, Subject][] = [
    ["load", team.subject(["load", "developer-1"])],
    ["remember", team.subject((round) => ["remember", "developer-1", sentence(2 * STORED + round)])],
    ["recall", team.subject(["recall", "retry", "socket"])],
    ["send", team.subject((round) => ["send", "developer-1", sentence(round)])],
    ["inbox", team.subject(["inbox", "developer-1"])],
    ["loop", team.subject(["loop"], { exit: 1 })],
  ];
  const rows = subjects.map(([name, subject]) => {
    const [node = 0, own = 0] = race([BARE_NODE, subject], 21);
    return [`\`${name}\``, ms(own), times(own / node)];
  });
  printTable("10,000 memories, 10,000 unread messages and 100 open tasks", ["Command", "Time", "Node starts"], rows);

  const audits = [1000, 10_000, 100_000].map((size) => {
    const audited = new BenchTeam(join(folder, `audit-${size}`));
    audited.addOpenTasks(size);
    const [time = 0] = race([audited.subject(["audit"])], 3);
    return [size.toLocaleString("en"), ms(time)];
  });
  printTable("audit", ["Open tasks", "Time"], audits);
}
