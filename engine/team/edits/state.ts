export type EditEvent = never;

export const editSlices = {};
