/** Subjects that are not an id. One without a colon is a list that grows with the team's history. */
export const Subject = {
  closed: "Closed",
  artifacts: "Artifacts",
  unverified: "Unverified",
  key: (key: string): string => `key:${JSON.stringify(key)}`,
  gateRuns: (gateKey: string): string => `gate:${gateKey}`,
};
