import type { Gate } from "../../team/gates/state.ts";

/** What one kind of manifest calls for. */
export interface Ecosystem {
  gates: Gate[];
  setup?: string | string[];
  rebuild?: string[];
}

export interface Manifests {
  has(name: string): boolean;
  read(name: string): string;
  find(globs: string[]): string[];
}

/** Each gate, in the order that they run, and the script names that stand for it. */
const SCRIPTS = {
  lint: ["lint"],
  types: ["typecheck", "type-check", "check-types", "check:types", "types", "tsc"],
  build: ["build"],
  test: ["test"],
};

export function gatesFrom(commandFor: (script: string) => string | undefined): Gate[] {
  return Object.entries(SCRIPTS).flatMap(([name, scripts]) => {
    const command = scripts.map(commandFor).find((each) => each !== undefined);
    return command === undefined ? [] : { name, command };
  });
}
