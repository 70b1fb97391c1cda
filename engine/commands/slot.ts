import type { Session } from "../project/session.ts";
import { decideAcquire, decideReleaseSlots, decideRenew, leasesOf, providerLoads } from "../team/pulse/slots.ts";
import { backlogOf } from "../team/tasks/backlog.ts";
import { lines, table } from "../text.ts";
import { command, f } from "./core/command.ts";
import { instanceMeant } from "./core/execute.ts";
import { providerLines } from "./parallel.ts";
import { listCommand } from "./parts/list.ts";

const slotFields = () => ({
  agent: f.optional(f.name("the lane")),
  provider: f.optional(f.label("the provider (default: the lane's)")),
  task: f.optional(f.task()),
});

function slotsOf(session: Session, lane?: string, provider?: string, task?: string) {
  const turn = session.turn();
  const slots = leasesOf(turn, backlogOf(turn)).filter(
    (lease) =>
      lease.agent === (lane ?? lease.agent) &&
      lease.provider === (provider ?? lease.provider) &&
      lease.task === (task ?? lease.task),
  );
  return { slots, providers: providerLoads(turn) };
}

function slotsText({ slots, providers: rows }: ReturnType<typeof slotsOf>): string {
  return lines(
    table(
      slots.map(({ agent, provider, kind, task = "", endsAt }) => [agent, provider, kind, task, `until ${endsAt}`]),
    ),
    providerLines(rows),
  );
}

function slotCommand(verb: string, summary: string, decide: typeof decideAcquire): void {
  command({
    name: `slot ${verb}`,
    summary,
    access: { effect: "records", who: "anyone", from: "box" },
    args: ["agent"],
    doer: "agent",
    input: slotFields,
    async run({ agent, provider, task }, session) {
      const lane = instanceMeant(session, agent);
      await session.commit((turn) => decide(turn, lane, provider, task));
      return slotsOf(session, lane);
    },
    text: slotsText,
  });
}

listCommand("slots", {
  name: "slot list",
  summary: "List every lease: claims, and slots taken by hand",
  access: { effect: "reads", who: "anyone", from: "box" },
  input: slotFields,
  run: ({ agent, provider, task }, session) => slotsOf(session, agent && instanceMeant(session, agent), provider, task),
  text: slotsText,
});

slotCommand("acquire", "Take a slot under a provider's cap; the lane then counts as that provider's", decideAcquire);

slotCommand("renew", "Renew all of a lane's leases", (turn, lane) => decideRenew(turn, lane));

slotCommand("release", "Give back the slots that a lane took by hand", (turn, lane, _, task) =>
  decideReleaseSlots(turn, lane, task),
);
