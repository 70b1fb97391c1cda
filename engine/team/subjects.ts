import { sha256 } from "../digest.ts";
/** Subjects that are not an id. One without a colon is a list that grows with the team's history. */
export const Subject = {
  closed: "Closed",
  artifacts: "Artifacts",
  /** Whatever may have lowered the bar. */
  lowered: "Lowered",
  key: (key: string): string => `key:${JSON.stringify(key)}`,
  runs: (key: string): string => `runs:${key}`,
  /** The landings whose checks could stand as a layer's test. */
  checks: (layer: string): string => `checks:${layer}`,
  /** The runs of a command that opened a port. */
  listened: (command: string): string => `listened:${sha256(command)}`,
};
