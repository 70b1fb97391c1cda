export type MessageEvent = never;

export const messageSlices = {};
