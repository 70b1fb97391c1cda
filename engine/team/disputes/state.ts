import type { Slice } from "../slice.ts";

export interface DisputeTerms {
  /** Who opened it, and against whom. */
  parties: [string, string];
  topic: string;
  /** The opener's evidence, as free text. */
  grounds: string;
  task?: string;
}

export interface ProposedRuling {
  number: number;
  text: string;
  /** Its proposer first. */
  signedBy: string[];
}

export interface Dispute extends DisputeTerms {
  id: string;
  at: string;
  status: "open" | "escalated";
  rounds: { by: string; text: string }[];
  proposal?: ProposedRuling;
}

export interface Ruling {
  dispute: string;
  topic: string;
  parties: [string, string];
  task?: string;
  text: string;
  signedBy: string[];
  /** For the person's ruling, where the CEO passed it on. */
  relayed?: boolean;
}

export type DisputeEvent =
  | ({ type: "dispute.opened"; dispute: string } & DisputeTerms)
  | { type: "dispute.argued"; dispute: string; text: string }
  | { type: "dispute.escalated"; dispute: string; tribunal: string[]; reason?: string }
  | { type: "dispute.proposed"; dispute: string; proposal: number; text: string }
  | { type: "dispute.signed"; dispute: string; proposal: number }
  | ({ type: "dispute.resolved" } & Ruling)
  /** `isPersons` marks the person's own choice, whoever recorded it. */
  | { type: "decision.added"; decision: string; text: string; reason?: string; task?: string; isPersons?: true };

/** The subject that every ruling and decision is filed under. */
export const DECISIONS = "Decisions";

export const disputes: Slice<Record<string, Dispute>> = {
  initial: () => ({}),
  files: ({ type }) => (type === "dispute.resolved" || type === "decision.added" ? [DECISIONS] : undefined),
  on: {
    "dispute.opened": (open, { type: _, dispute: id, ...terms }, { at }) => {
      open[id] = { id, ...terms, at, status: "open", rounds: [] };
    },
    "dispute.argued": (open, { dispute, text }, { by }) => open[dispute]?.rounds.push({ by, text }),
    "dispute.escalated": (open, { dispute }) => Object.assign(open[dispute] ?? {}, { status: "escalated" }),
    "dispute.proposed": (open, { dispute, proposal: number, text }, { by }) =>
      Object.assign(open[dispute] ?? {}, { proposal: { number, text, signedBy: [by] } }),
    "dispute.signed": (open, { dispute }, { by }) => open[dispute]?.proposal?.signedBy.push(by),
    "dispute.resolved": (open, { dispute }) => delete open[dispute],
  },
};
