import type { Slice } from "../slice.ts";

/** An access is what a sandbox may be given, written `<kind>:<name>`, such as `domain:example.com`. */
export type SandboxEvent =
  /** Everyone who asks for one access shares one question. */
  | { type: "access.asked"; question: string; access: string; instance: string; task?: string }
  | { type: "access.decided"; question: string; access: string; allowed: boolean }
  | { type: "access.refused"; access: string; instance?: string; task?: string };

interface AccessRequest {
  question: string;
  /** Undefined until the person has answered. */
  allowed?: boolean;
  /** The tasks, and the instances with no task, that get no run until then. */
  waiting: string[];
}

/** The subject that every refusal is filed under. */
export const REFUSALS = "Refusals";

export const access: Slice<Record<string, AccessRequest>> = {
  initial: () => ({}),
  files: (event) => (event.type === "access.refused" ? [REFUSALS] : undefined),
  on: {
    "access.asked": (requests, { question, access: wanted, instance, task }) => {
      requests[wanted] = { question, waiting: [...(requests[wanted]?.waiting ?? []), task ?? instance] };
    },
    "access.decided": (requests, { question, access: wanted, allowed }) => {
      requests[wanted] = { question, allowed, waiting: [] };
    },
    "question.withdrawn": (requests, { question }) => {
      for (const [wanted, request] of Object.entries(requests))
        if (request.question === question) delete requests[wanted];
    },
  },
};
