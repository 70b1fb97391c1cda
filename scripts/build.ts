import { createHash } from "node:crypto";
import { chmodSync, readFileSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { defineConfig, type Plugin } from "rolldown";
import { Chunk } from "../engine/frontends/launch/chunk.ts";
import { findBytecode } from "../engine/frontends/launch/places.ts";
import { compileAndSave } from "../engine/frontends/launch/save.ts";
import { licences } from "./build-licences.ts";
import { webBuilds } from "./build-web.ts";
import { filesMatching } from "./files-matching.ts";

/** A snapshot is valid only for the code that folded it, so its folder is named after that code. */
function rulesDigest(): string {
  const hash = createHash("sha256");
  for (const file of ["engine/team/**/*.ts", "engine/ledger/**/*.ts"].flatMap(filesMatching))
    hash.update(readFileSync(file));
  return hash.digest("hex").slice(0, 10);
}

/** Libraries on the path of every command load modules that cost milliseconds, for features that are not used here. */
const STAND_INS: Record<string, string> = {
  // For subcommands that are programs of their own.
  "commander node:child_process": "{}",
  "commander node:process": "process",
  // It is handed Node's own `fs`.
  "proper-lockfile graceful-fs": "{}",
  // For checking that its callback is a function.
  "signal-exit assert": "{ equal() {} }",
  // After a rarer signal a lock is left to go stale, as it is after SIGKILL.
  "signal-exit ./signals.js": '["SIGHUP", "SIGINT", "SIGTERM"]',
};

function standIns(): Plugin {
  const unused = new Set(Object.keys(STAND_INS));
  return {
    name: "stand-ins",
    buildEnd(error) {
      if (!error && unused.size > 0) throw new Error(`Nothing imports the stand-in for ${[...unused].join(", ")}.`);
    },
    resolveId(source, importer = "") {
      const key = `${/node_modules\/([^/]+)\/(?!.*node_modules)/.exec(importer)?.[1]} ${source}`;
      unused.delete(key);
      return key in STAND_INS ? `\0${key}` : null;
    },
    load: (id) => (id.slice(1) in STAND_INS ? `module.exports = ${STAND_INS[id.slice(1)]};` : null),
  };
}

/** The catalog imports a command's file by its name. A bundler must be shown each of them. */
function commandFiles(): Plugin {
  const spelledOut = (catalog: string, folder: string): string => {
    const nouns = filesMatching(join(dirname(catalog), folder, "*.ts")).map((file) => basename(file, ".ts"));
    return `({ ${nouns.map((noun) => `"${noun}": () => import("${folder}/${noun}.ts")`).join()} })[noun]()`;
  };
  return {
    name: "command-files",
    transform: {
      filter: { id: realpathSync("engine/frontends/catalog.ts") },
      handler: (code, id) =>
        code.replace(/import\(`([./a-z]+)\/\$\{noun\}\.ts`\)/g, (_, folder) => spelledOut(id, folder)),
    },
  };
}

/** The MCP library uses nearly all of zod. It gets a copy of its own, or every command would load those parts too. */
function ownZodForMcp(): Plugin {
  const MARK = "?mcp";
  return {
    name: "own-zod-for-mcp",
    async resolveId(source, importer = "") {
      if (!importer.endsWith(MARK) && !(importer.includes("@modelcontextprotocol") && /^zod\b/.test(source)))
        return null;
      const found = await this.resolve(source, importer.replace(MARK, ""));
      return found && { ...found, id: found.id + MARK };
    },
    load: (id) => (id.endsWith(MARK) ? readFileSync(id.replace(MARK, ""), "utf8") : null),
  };
}

/**
 * Loading a chunk costs about as much as 25 kB of its bytecode, so what most commands load together is one chunk.
 * Each takes along whatever it imports that an earlier one has not.
 */
const CHUNKS: Record<string, string[]> = {
  plumbing: [
    ...["engine/failure.ts", "engine/text.ts", "engine/system/files/read.ts", "engine/system/files/write.ts"],
    ...["engine/system/process/under-host.ts", "engine/system/git/locate.ts", "engine/project/choose-team.ts"],
    "engine/frontends/cli/output.ts",
  ],
  session: ["engine/project/session.ts", "engine/delivery/open-team.ts"],
  zod: ["node_modules/zod/mini/*.js", "node_modules/zod/v4/mini/*.js"],
  execute: [
    ...["engine/commands/core/execute.ts", "engine/frontends/catalog.ts", "engine/commands/core/command.ts"],
    ...["engine/frontends/cli/usage.ts", "package.json"],
  ],
  rules: [
    ...["engine/team/tasks/add.ts", "engine/team/tasks/change.ts", "engine/team/tasks/claims.ts"],
    ...["engine/team/loop/blockers.ts", "engine/team/memory/lookup.ts", "engine/team/messages/inbox.ts"],
    ...["engine/team/tests/matrix.ts", "engine/team/roster/staffing.ts"],
    ...["engine/team/briefs/acceptance.ts", "engine/project/text/tasks.ts", "engine/team/tasks/reports.ts"],
  ],
  lock: ["engine/system/files/lock.ts"],
  write: ["engine/project/commit.ts"],
};

function chunkGroups(): { name: string; test(id: string): boolean }[] {
  return Object.entries(CHUNKS).map(([name, patterns]) => {
    const files = new Set(patterns.flatMap(filesMatching).map((file) => realpathSync(file)));
    return { name, test: (id) => files.has(id) };
  });
}

const GETTER =
  /^Object\.defineProperty\(exports, "([\w$]+)", \{\s+enumerable: true,\s+get: function \(\) \{\s+return ([\w$]+);\s+\}\s+\}\);/gm;
const CONSTANT = /^(?:const|function\*?|async function\*?) ([\w$]+)/gm;

/**
 * The bundler shares each name of a chunk through a getter, in case it is assigned again. A command's chunks have some
 * five hundred, which take milliseconds to load and define, so a constant or a function is shared as a plain property.
 */
function plainExports(): Plugin {
  return {
    name: "plain-exports",
    renderChunk(code, { name }) {
      const constants = new Set([...code.matchAll(CONSTANT)].map(([, local]) => local));
      const plain = code.replace(GETTER, (getter, key, local) =>
        constants.has(local) ? `exports.${key} = ${local};` : getter,
      );
      if (name === "session" && plain === code) throw new Error("The bundler's exports no longer match GETTER.");
      return plain;
    },
  };
}

/** Spares this Node its first use, so that no test's command writes more than another's. */
function bytecode(): Plugin {
  return {
    name: "bytecode",
    writeBundle(_, bundle) {
      const dist = realpathSync("dist");
      const { fits, folders } = findBytecode(dist);
      const beside = [...folders()].slice(0, 1);
      for (const name of Object.keys(bundle)) compileAndSave(new Chunk(dist, name, fits), beside);
    },
  };
}

/** The library is an ES module over the same chunks as the program, so the package holds the engine once. */
function libraryFace(): Plugin {
  return {
    name: "library-face",
    writeBundle() {
      const types = readFileSync("engine/frontends/library/api.ts", "utf8");
      writeFileSync("dist/index.js", 'export { openTeam } from "./library.cjs";\n');
      writeFileSync("dist/index.d.ts", `${types}\nexport declare const openTeam: OpenTeam;\n`);
    },
  };
}

rmSync("dist", { recursive: true, force: true });

/**
 * CommonJS, because Node 20 starts it about 10 ms sooner than an ES module. A start-up snapshot would gain nothing:
 * reading even an empty one takes 7 ms, and it needs a flag before the script's name.
 */
export default defineConfig([
  {
    input: {
      main: "engine/frontends/cli/main.ts",
      "hook-entry": "engine/frontends/cli/hook.ts",
      library: "engine/frontends/library/index.ts",
    },
    platform: "node",
    // gray-matter has an engine that calls eval; it is switched off wherever front matter is read.
    checks: { eval: false },
    plugins: [
      commandFiles(),
      standIns(),
      ownZodForMcp(),
      plainExports(),
      bytecode(),
      libraryFace(),
      licences("dist/Licences.txt"),
    ],
    transform: { define: { "process.env.TEAMWORK_RULES_DIGEST": JSON.stringify(rulesDigest()) }, target: "node20" },
    output: {
      dir: "dist",
      format: "cjs",
      entryFileNames: "[name].cjs",
      chunkFileNames: "[name].cjs",
      dynamicImportInCjs: false,
      // One other character would double a chunk's size in memory, and slow its decoding.
      charset: "ascii",
      codeSplitting: { groups: chunkGroups() },
      comments: { annotation: false },
      minify: true,
    },
  },
  {
    input: "engine/frontends/launch/main.ts",
    platform: "node",
    treeshake: { moduleSideEffects: false },
    // npm does this only as it links a clone, and a later build would undo it.
    plugins: [{ name: "executable", writeBundle: () => chmodSync("dist/teamwork.cjs", 0o755) }],
    // A Node that is too old must still get as far as being told so.
    transform: { target: "node12" },
    output: {
      file: "dist/teamwork.cjs",
      format: "cjs",
      minify: true,
      paths: (id) => id.replace(/^node:/, ""),
      postBanner: "#!/usr/bin/env node",
    },
  },
  {
    input: "engine/frontends/launch/save.ts",
    platform: "node",
    treeshake: { moduleSideEffects: false },
    output: { file: "dist/save-bytecode.cjs", format: "cjs" },
  },
  { input: "engine/sandbox/init.ts", platform: "node", output: { file: "dist/box-init.cjs", format: "cjs" } },
  { input: "engine/delivery/spares/main.ts", platform: "node", output: { file: "dist/spares.cjs", format: "cjs" } },
  {
    input: "engine/ledger/verify-thread.ts",
    platform: "node",
    output: { file: "dist/verify-thread.cjs", format: "cjs" },
  },
  ...webBuilds,
]);
