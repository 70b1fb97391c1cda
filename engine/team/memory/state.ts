export type MemoryEvent = never;

export const memorySlices = {};
