import { existsSync, mkdirSync, renameSync, symlinkSync, writeFileSync } from "node:fs";
import { constants, cp } from "node:fs/promises";
import { basename, dirname, join } from "node:path";
import { listNames, readText } from "../system/files/read.ts";
import { removeTree, temporaryName } from "../system/files/write.ts";
import type { Needs } from "../system/process/box.ts";
import { Queue } from "../system/queue.ts";

const COPYING = { recursive: true, verbatimSymlinks: true, preserveTimestamps: true, mode: constants.COPYFILE_FICLONE };

/**
 * Package caches. npm checks each download against its hash whenever it reads it, so all boxes share those. Other
 * tools trust what they find, so each checkout has its own cache: a copy of the seed, which only a set-up of landed
 * code in a new checkout can leave.
 */
export class PackageCaches {
  private readonly copying = new Queue();
  /** The caches that only set-ups of landed code have used. */
  private readonly untouched = new Set<string>();

  /** `checkouts` is the folder that holds the engine's checkouts, two levels down. */
  constructor(
    private readonly folder: string,
    private readonly checkouts: string,
  ) {}

  private cacheOf(checkout: string): string {
    return join(this.folder, "Own", basename(dirname(checkout)), basename(checkout));
  }

  async lend(checkout: string): Promise<Needs & { maven: string; npm: string }> {
    const [cache, shared] = [this.cacheOf(checkout), join(this.folder, "NpmContent")];
    if (!existsSync(cache)) await this.copying.add(() => this.make(cache, shared));
    const within = (name: string): string => join(cache, name);
    return {
      writable: [cache, shared],
      npm: within("npm"),
      maven: within("maven"),
      env: {
        XDG_CACHE_HOME: within("cache"),
        PIP_CACHE_DIR: within("cache/pip"),
        GOCACHE: within("cache/go-build"),
        GOMODCACHE: within("go"),
        GRADLE_USER_HOME: within("gradle"),
        // Where mvnw keeps the Maven that it downloads.
        MAVEN_USER_HOME: within("maven-wrapper"),
        NUGET_PACKAGES: within("nuget"),
        // dotnet writes in ~/.dotnet, which a box can only read where the SDK is installed there.
        DOTNET_CLI_HOME: within("dotnet"),
        DOTNET_CLI_TELEMETRY_OPTOUT: "1",
        YARN_GLOBAL_FOLDER: within("yarn"),
        BUN_INSTALL_CACHE_DIR: within("bun"),
        BUNDLE_USER_CACHE: within("bundler"),
        GEM_HOME: within("gems"),
      },
      files: {
        ".config/pnpm/rc": `store-dir=${within("pnpm")}\n`,
        ".config/pnpm/config.yaml": `storeDir: ${JSON.stringify(within("pnpm"))}\n`,
      },
      links: { ".cargo/registry": within("cargo"), ".cargo/git": within("cargo-git") },
    };
  }

  /** For when a box on the checkout has ended. `key` names what it installed, where it was a set-up of landed code. */
  async takeBack(checkout: string, key?: string): Promise<void> {
    const [cache, seed] = [this.cacheOf(checkout), join(this.folder, "Seed")];
    if (key === undefined) return void this.untouched.delete(cache);
    if (!this.untouched.has(cache) || readText(`${seed}.key`) === key) return;
    await this.copying.add(async () => {
      const draft = temporaryName(seed);
      if (!(await copied(cache, draft))) return;
      await removeTree(seed);
      renameSync(draft, seed);
      writeFileSync(`${seed}.key`, key);
    });
  }

  /** Removes the caches of checkouts that are gone. */
  async sweep(): Promise<void> {
    const own = join(this.folder, "Own");
    for (const kind of listNames(own)) {
      for (const name of listNames(join(own, kind)))
        if (!name.endsWith(".tmp") && !existsSync(join(this.checkouts, kind, name)))
          await removeTree(join(own, kind, name));
    }
  }

  private async make(cache: string, shared: string): Promise<void> {
    if (existsSync(cache)) return;
    const draft = `${cache}.tmp`;
    await removeTree(draft);
    mkdirSync(shared, { recursive: true });
    if (!(await copied(join(this.folder, "Seed"), draft))) {
      for (const name of ["npm/_cacache", "cargo", "cargo-git"]) mkdirSync(join(draft, name), { recursive: true });
      symlinkSync(shared, join(draft, "npm/_cacache/content-v2"));
    }
    renameSync(draft, cache);
    this.untouched.add(cache);
  }
}

/** Half a cache is worse than none, since a tool may take it for whole. */
function copied(from: string, to: string): Promise<boolean> {
  return cp(from, to, COPYING).then(
    () => true,
    () => removeTree(to).then(() => false),
  );
}
