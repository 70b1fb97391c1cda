export type ImportEvent = never;

export const importSlices = {};
