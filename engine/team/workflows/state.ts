export type WorkflowEvent = never;

export const workflowSlices = {};
