import { existsSync } from "node:fs";
import { join } from "node:path";
import glob from "fast-glob";
import { readText } from "../../system/files/read.ts";
import type { Toolchain } from "../../team/gates/setup.ts";
import type { Gate } from "../../team/gates/state.ts";
import { node } from "./detect-node.ts";
import { python } from "./detect-python.ts";
import { type Ecosystem, gatesFrom, type Manifests } from "./toolchain.ts";

function fixed(manifest: string, commands: Record<string, string>): (manifests: Manifests) => Ecosystem | undefined {
  return ({ has }) => (has(manifest) ? { gates: gatesFrom((script) => commands[script]) } : undefined);
}

function make({ read }: Manifests): Ecosystem {
  return {
    gates: gatesFrom((script) =>
      new RegExp(`^${script}\\s*:(?!=)`, "m").test(read("Makefile")) ? `make ${script}` : undefined,
    ),
  };
}

const ECOSYSTEMS = {
  node,
  python,
  rust: fixed("Cargo.toml", { build: "cargo build", test: "cargo test" }),
  // Go looks past a worktree's .git file for a repository to stamp the build with, and fails on what it finds above.
  go: fixed("go.mod", { lint: "go vet ./...", build: "go build -buildvcs=false ./...", test: "go test ./..." }),
};

/** Files that git ignores do not count, since no other checkout has them. */
export function detectToolchain(root: string, ignored: readonly string[] = []): Toolchain {
  return detectFrom({
    has: (name) => !ignored.includes(name) && existsSync(join(root, name)),
    find: (globs) => glob.sync(globs, { cwd: root, ignore: ["**/node_modules/**"] }),
    read: (name) => readText(join(root, name)) ?? "",
  });
}

export function detectFrom(manifests: Manifests): Toolchain {
  const found = Object.entries(ECOSYSTEMS).flatMap(([ecosystem, detect]) => {
    const toolchain = detect(manifests);
    return toolchain ? { ecosystem, ...toolchain } : [];
  });
  const gates: Gate[] = [];
  for (const { ecosystem, gates: own } of found) {
    for (const { name, command } of own)
      gates.push({ name: gates.some((gate) => gate.name === name) ? `${name}-${ecosystem}` : name, command });
  }
  const all = (step: "setup" | "rebuild"): string[] => found.flatMap((toolchain) => toolchain[step] ?? []);
  return { gates: gates.length > 0 ? gates : make(manifests).gates, setup: all("setup"), rebuild: all("rebuild") };
}
