export type SkillEvent = never;

export const skillSlices = {};
