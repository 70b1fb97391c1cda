import type { Ecosystem, Place } from "./ecosystem.ts";

/** `ci` is every script that CI runs, also those that cannot be gates as they stand. */
export function rust({ has, read, folder }: Place, ci: string): Ecosystem | undefined {
  if (!has("Cargo.toml")) return undefined;
  const manifest = read("Cargo.toml");
  const components = read("rust-toolchain.toml");
  const isWorkspace = /^\s*\[workspace[.\]]/m.test(manifest);
  // Without the flag Cargo takes only the package that it is run in, and with it, from a member, all the others too.
  const all = isWorkspace || folder === "" ? " --workspace" : "";
  const formats =
    has("rustfmt.toml") || has(".rustfmt.toml") || components.includes("rustfmt") || /cargo fmt .*--check/.test(ci);
  const lints =
    has("clippy.toml") ||
    has(".clippy.toml") ||
    /lints\.clippy|"clippy"/.test(manifest + components) ||
    ci.includes("cargo clippy");
  return {
    offers: [
      ...(formats ? [`cargo fmt${isWorkspace ? " --all" : ""} --check`] : []),
      ...(lints ? [`cargo clippy${all}`] : []),
      `cargo build${all}`,
      `cargo test${all}`,
    ],
    adapt(words) {
      const line = words.join(" ");
      // These need another toolchain or another machine, or a program that rustup does not bring.
      if (/ (--target[ =]|-Z|nextest|--bench(es)?\b)/.test(line)) return undefined;
      if (!isWorkspace || / (--workspace|--all|-p|--package|--manifest-path)([ =]|$)/.test(line)) return words;
      const at = words.indexOf("cargo") + 2;
      return words.toSpliced(at, 0, words[at - 1] === "fmt" ? "--all" : "--workspace");
    },
  };
}
