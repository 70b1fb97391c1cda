export type PersonEvent = never;

export const personSlices = {};
