import { join } from "node:path";
import { BARE_NODE, ms, peakMemory, printTable, race, type Subject, times } from "./measure.ts";
import { installPeer, PEER, seedPeer } from "./peer.ts";
import { BenchTeam, closedHistory } from "./teams.ts";

/** So that one lane can claim in every round. */
const ROOMY = { LaneWip: 1000 };

function everyday(team: BenchTeam, task: string): [name: string, ours: Subject, peer: (round: number) => string[]][] {
  return [
    [
      "task add",
      team.subject(["task", "add", "developer", "New", "--body", "x"]),
      () => ["task", "create", "New", "-d", "x"],
    ],
    [
      "task next --peek",
      team.subject(["task", "next", "developer", "--peek"]),
      () => ["task", "list", "--ready", "--json"],
    ],
    [
      "task next",
      team.subject(["task", "next", "developer"]),
      (round) => ["task", "edit", String(5 + round), "-a", "@a", "-s", "In Progress"],
    ],
    ["task show", team.subject(["task", "show", task, "--json"]), () => ["task", "view", "5", "--json"]],
    ["task list", team.subject(["task", "list", "--limit", "0", "--json"]), () => ["task", "list", "--json"]],
    ["board", team.subject(["board"]), () => ["board"]],
  ];
}

export function againstPeer(folder: string): void {
  const program = installPeer();
  const rows = [100, 1000, 10_000].flatMap((size) => {
    const team = new BenchTeam(join(folder, `ours-${size}`), ROOMY);
    const cwd = join(folder, `peer-${size}`);
    seedPeer(program, cwd, size);
    const rounds = size < 10_000 ? 11 : 5;
    return everyday(team, team.addOpenTasks(size)).map(([name, ours, args]) => {
      const [node = 0, own = 0, peer = 0] = race([BARE_NODE, ours, { program, args, cwd }], rounds);
      return [
        size.toLocaleString("en"),
        `\`${name}\``,
        ms(own),
        ms(peer),
        times(peer / own),
        times(own / node),
        `${Math.round(peakMemory(ours, rounds + 1))} MiB`,
      ];
    });
  });
  printTable(
    `Beside ${PEER}`,
    ["Open tasks", "Command", "teamwork", "Peer", "Faster by", "Node starts", "Peak memory"],
    rows,
  );
}

export function withHistory(folder: string): void {
  const teams: BenchTeam[] = [];
  const [plain = [], aged = []] = [0, 1_000_000].map((records) => {
    const team = new BenchTeam(join(folder, `history-${records}`), ROOMY);
    teams.push(team);
    team.append(closedHistory(records));
    const steering: [string, Subject][] = [
      ["pulse", team.subject(["pulse"])],
      ["loop", team.subject(["loop"], { exit: 1 })],
    ];
    return [...everyday(team, team.addOpenTasks(1000)), ...steering];
  });
  const rows = plain.map(([name, subject], at) => {
    const [without = 0, including = 0] = race([subject, aged[at]?.[1] ?? subject], 21);
    return [`\`${name}\``, ms(without), ms(including), times(including / without)];
  });
  printTable(
    "1,000 open tasks, after a million records of closed history",
    ["Command", "Without", "With", "Ratio"],
    rows,
  );

  const [, old] = teams as [BenchTeam, BenchTeam];
  const verify = old.subject(["ledger", "verify"]);
  const [own = 0, floor = 0] = race([verify, { program: "sha256sum", args: () => ["Ledger.jsonl"], cwd: old.tree }], 3);
  printTable(
    "ledger verify, a million records",
    ["Time", "`sha256sum`", "Ratio", "Peak memory"],
    [[ms(own), ms(floor), times(own / floor), `${Math.round(peakMemory(verify, 0))} MiB`]],
  );
}
