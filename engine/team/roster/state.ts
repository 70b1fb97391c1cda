import type { Slice } from "../slice.ts";
import type { Role } from "./roles.ts";

export type RosterEvent =
  | { type: "instance.joined"; instance: string; role: Role; provider?: string }
  | { type: "instance.retired"; instance: string }
  | { type: "lease.renewed"; instance: string };

export interface Instance {
  name: string;
  role: Role;
  provider?: string;
}

export interface Roster {
  instances: Instance[];
  retired: string[];
}

export const roster: Slice<Roster> = {
  initial: () => ({ instances: [], retired: [] }),
  on: {
    "instance.joined": (state, { instance, role, provider }) => {
      state.instances.push({ name: instance, role, provider });
      state.retired = state.retired.filter((name) => name !== instance);
    },
    "instance.retired": (state, { instance }) => {
      state.instances = state.instances.filter(({ name }) => name !== instance);
      state.retired.push(instance);
    },
    "slot.acquired": (state, { instance, provider }) => {
      for (const member of state.instances) if (member.name === instance) member.provider = provider;
    },
  },
};

/** When each instance last wrote a record. Any record renews all of its author's leases. */
export const activity: Slice<Record<string, string>> = {
  initial: () => ({}),
  on: {
    "lease.renewed": (seen, { instance }, { at }) => {
      seen[instance] = at;
    },
  },
  onRecord: (seen, { by, at }) => {
    seen[by] = at;
  },
};
