import type { Gate } from "../gates/state.ts";

/** The words that show a gate to be of each class. */
const CLASSES = {
  lint: /\b(lint|eslint|biome|ruff|flake8|pylint|clippy|vet|rubocop|shellcheck)\b/i,
  types: /\b(types?|typecheck|tsc|mypy|pyright|(cargo|go) (build|check))\b/i,
  tests: /\b(tests?|pytest|vitest|jest|rspec)\b/i,
  build: /\b(build|compile|bundle)\b/i,
  "live check": /\b(live|smoke|e2e|end-to-end|playwright|cypress)\b/i,
};

export type GateClass = keyof typeof CLASSES;

/** Judged by the gate's name and command. Paths in the command are ignored, since they may hold any word. */
export function isOfClass({ name, command }: Gate, kind: GateClass): boolean {
  const words = command.split(/\s+/).filter((word) => !/[/.]/.test(word));
  return CLASSES[kind].test(`${name} ${words.join(" ")}`);
}

export function missingClasses(gates: readonly Gate[]): GateClass[] {
  return (Object.keys(CLASSES) as GateClass[]).filter((kind) => !gates.some((gate) => isOfClass(gate, kind)));
}
