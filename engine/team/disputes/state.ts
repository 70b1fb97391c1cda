export type DisputeEvent = never;

export const disputeSlices = {};
