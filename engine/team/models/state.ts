export type ModelEvent = never;

export const modelSlices = {};
