import { expect, test } from "vitest";
import { Referee } from "../faults/referee.ts";
import { World } from "../faults/world.ts";
import { MemoryTeam } from "../support/memory-team.ts";

const STEPS_A_TEAM = 400;
const TEAMS = Number(process.env.SIMULATION_STEPS ?? 8000) / STEPS_A_TEAM;

function replay(ledger) {
  const team = new MemoryTeam({ agents: "developer,developer,developer,tester,reviewer,reviewer" });
  for (const { by, now, events } of ledger.slice(1).map((line) => JSON.parse(line))) {
    team.now = now;
    team.record(by, events);
  }
  return team.state;
}

const asStored = (state) => JSON.parse(JSON.stringify(state));

test("whatever a team does, the promises hold after every step, and it reaches STOP once the faults stop", {
  timeout: 3_600_000,
}, () => {
  const seen = {};
  for (let seed = 1; seed <= TEAMS; seed++) {
    const world = new World(seed);
    const referee = new Referee(world, seen);
    const check = () => {
      const broken = referee.broken();
      if (broken.length > 0)
        expect.fail(
          `Seed ${seed}: not so that ${broken.join("; ")}\n${world.ledger.slice(-2).join("\n")}\n${world
            .loop()
            .reasons.map(({ message, lane }) => `${message} (${lane})`)
            .join("\n")}`,
        );
    };
    for (let step = 0; step < STEPS_A_TEAM; step++) {
      world.step();
      check();
    }
    world.finish(check);

    expect(world.loop(), `Seed ${seed}`).toEqual({ verdict: "STOP", reasons: [] });
    expect(asStored(world.state), `Seed ${seed}: the state is a replay`).toEqual(asStored(replay(world.ledger)));
  }
  if (process.env.SIMULATION_STEPS) console.log(seen);
  expect(seen.landed).toBeGreaterThan(TEAMS);
  for (const kind of ["lease.ended", "forced", "dropped", "task.returned", "dispute.opened", "instance.retired"])
    expect(seen[kind], kind).toBeGreaterThan(0);
});
