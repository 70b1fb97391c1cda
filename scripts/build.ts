import { createHash } from "node:crypto";
import { readFileSync } from "node:fs";
import glob from "fast-glob";
import { defineConfig, type Plugin } from "rolldown";

/** A snapshot is valid only for the code that folded it, so its folder is named after that code. */
function rulesDigest(): string {
  const hash = createHash("sha256");
  for (const file of glob.sync("engine/{team,ledger}/**/*.ts").sort()) hash.update(readFileSync(file));
  return hash.digest("hex").slice(0, 10);
}

/**
 * Libraries on the path of every command load Node modules that they use only in features that this one does not.
 * Each such module costs milliseconds, so these stand-ins load it on first use.
 */
function deferBuiltins(): Plugin {
  const deferred: [importer: RegExp, builtin: string][] = [
    [/node_modules\/commander\//, "child_process"],
    [/node_modules\/signal-exit\//, "assert"],
  ];
  return {
    name: "defer-builtins",
    resolveId(source, importer = "") {
      const name = source.replace(/^node:/, "");
      // proper-lockfile is given Node's own `fs`, so it has no use for graceful-fs.
      if (name === "graceful-fs" && importer.includes("proper-lockfile")) return { id: "node:fs", external: true };
      return deferred.some(([pattern, builtin]) => builtin === name && pattern.test(importer))
        ? `\0deferred:${name}`
        : null;
    },
    load(id) {
      const name = /^\0deferred:(.+)/.exec(id)?.[1];
      return name ? `module.exports = new Proxy({}, { get: (_, key) => require("node:${name}")[key] });` : null;
    },
  };
}

/** CommonJS, because Node 20 starts it about 10 ms sooner than an ES module. */
export default defineConfig({
  input: { teamwork: "engine/cli/main.ts" },
  platform: "node",
  plugins: [deferBuiltins()],
  transform: { define: { "process.env.TEAMWORK_RULES_DIGEST": JSON.stringify(rulesDigest()) }, target: "node20" },
  output: {
    dir: "dist",
    cleanDir: true,
    format: "cjs",
    entryFileNames: "[name].cjs",
    chunkFileNames: "[name].cjs",
    dynamicImportInCjs: false,
    minify: true,
    postBanner: (chunk) => (chunk.isEntry ? "#!/usr/bin/env node" : ""),
  },
});
