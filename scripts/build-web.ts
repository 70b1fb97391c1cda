import type { RolldownOptions } from "rolldown";

export const webBuilds: RolldownOptions[] = [];
