import { refusal } from "../../failure.ts";
import type { TeamEvent } from "../events.ts";
import { DEFAULT_PROVIDER, DEFAULT_PROVIDER_CAP } from "../settings.ts";
import { type Backlog, backlogOf, leaseEnd } from "../tasks/backlog.ts";
import { findOpenTask, tasksOf } from "../tasks/lookup.ts";
import { lacksRight, overrule, type Turn } from "../turn.ts";

/** One use of a provider: a task being worked or about to be, a review claim, or a slot taken by hand. */
interface Lease {
  agent: string;
  provider: string;
  kind: "work" | "review" | "slot";
  task?: string;
  endsAt: string;
}

export function providerOf({ state }: Turn, lane: string): string {
  return state.roster.instances.find(({ name }) => name === lane)?.provider ?? DEFAULT_PROVIDER;
}

export function capOf({ settings }: Turn, provider: string): number {
  const named = Object.entries(settings.Providers).find(([name]) => name.toLowerCase() === provider);
  return named?.[1] ?? DEFAULT_PROVIDER_CAP;
}

export function leasesOf(turn: Turn, backlog: Backlog): Lease[] {
  const lease = (agent: string, kind: Lease["kind"], since: string, task?: string, provider?: string): Lease => {
    const endsAt = new Date(leaseEnd(turn, agent, since)).toISOString();
    return { agent, provider: provider ?? providerOf(turn, agent), kind, task, endsAt };
  };
  const claims = backlog.held.flatMap(({ id, status, owner = "", since = "", claim }) => {
    if (status !== "review") return lease(owner, "work", since, id);
    return claim ? lease(claim.by, "review", claim.since, id) : [];
  });
  const byHand = turn.state.slots.held
    .filter((slot) => leaseEnd(turn, slot.instance, slot.since) > turn.now)
    .filter((slot) => !claims.some(({ agent, task }) => agent === slot.instance && task === (slot.task ?? task)))
    .map((slot) => lease(slot.instance, "slot", slot.since, slot.task, slot.provider));
  return [...claims, ...byHand];
}

export function deadSlots(turn: Turn): TeamEvent[] {
  return turn.state.slots.held
    .filter((slot) => leaseEnd(turn, slot.instance, slot.since) <= turn.now)
    .map(({ instance, task }) => ({ type: "slot.released", instance, task, reason: "its lease ended" }));
}

function actingFor(turn: Turn, lane: string): TeamEvent[] {
  return overrule(turn, lane, turn.by !== lane && lacksRight(turn, "dispatch", `manage the slots of ${lane}`));
}

export function decideAcquire(turn: Turn, lane: string, wanted?: string, task?: string): TeamEvent[] {
  if (task) findOpenTask(turn.state, task);
  const provider = wanted ?? providerOf(turn, lane);
  const inUse = leasesOf(turn, backlogOf(turn)).filter((lease) => lease.provider === provider);
  const covered = inUse.some((lease) => lease.agent === lane && lease.task === (task ?? lease.task));
  if (!covered && inUse.length >= capOf(turn, provider)) {
    const hint = "Wait for one in `teamwork slot list` to end, or raise the cap under Providers in Settings.json.";
    throw refusal("provider-full", `All ${capOf(turn, provider)} slots of the provider ${provider} are in use.`, hint);
  }
  return [...actingFor(turn, lane), ...deadSlots(turn), { type: "slot.acquired", instance: lane, provider, task }];
}

export function decideRenew(turn: Turn, lane: string): TeamEvent[] {
  const holds = turn.state.slots.held.some((slot) => slot.instance === lane) || tasksOf(turn.state, lane).length > 0;
  if (!holds)
    throw refusal("no-lease", `${lane} holds no claim or slot.`, `Run \`teamwork task next ${lane} --start\`.`);
  return [...actingFor(turn, lane), { type: "lease.renewed", instance: lane }];
}

export function decideReleaseSlots(turn: Turn, lane: string, task?: string): TeamEvent[] {
  const held = turn.state.slots.held.filter((slot) => slot.instance === lane && slot.task === (task ?? slot.task));
  if (held.length === 0) {
    const hint = "Run `teamwork slot list`. A claim is given up with `teamwork task release <task>`.";
    throw refusal("no-slot", `${lane} holds no slot taken with \`slot acquire\`.`, hint);
  }
  return [
    ...actingFor(turn, lane),
    ...held.map((slot): TeamEvent => ({ type: "slot.released", instance: lane, task: slot.task })),
  ];
}

export function providerLoads(turn: Turn) {
  const leases = leasesOf(turn, backlogOf(turn));
  const names = new Set([
    ...turn.state.roster.instances.map(({ name }) => providerOf(turn, name)),
    ...leases.map(({ provider }) => provider),
  ]);
  return [...names].map((provider) => {
    const used = leases.filter((lease) => lease.provider === provider).length;
    return { provider, cap: capOf(turn, provider), used, free: Math.max(0, capOf(turn, provider) - used) };
  });
}
