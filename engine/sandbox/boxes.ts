import { lstatSync, mkdirSync, mkdtempSync, realpathSync, symlinkSync, writeFileSync } from "node:fs";
import { createServer } from "node:net";
import { delimiter, dirname, join, relative } from "node:path";
import { sha256 } from "../digest.ts";
import { refusal } from "../failure.ts";
import { runEnvironment } from "../project/environment.ts";
import { SOCKET_VARIABLE } from "../project/supervision.ts";
import type { Team } from "../project/team.ts";
import { worktreeRoot } from "../project/worktrees.ts";
import { listNames } from "../system/files/read.ts";
import { inFolderOf, removeTree } from "../system/files/write.ts";
import { gitDirOf, isInside } from "../system/git/locate.ts";
import { packageFile, writeLauncher } from "../system/package.ts";
import type { Actor, Backend, Box, BoxRequest, BoxServer, Sandbox } from "../system/process/box.ts";
import { findProgram } from "../system/process/programs.ts";
import { allowances } from "../team/sandbox/access.ts";
import { short } from "../text.ts";
import { BoxedGit } from "./boxed-git.ts";
import { PackageCaches } from "./caches.ts";
import { passedVariables } from "./environment.ts";
import type { GitConfig } from "./git-config.ts";
import { BoxNetwork } from "./network.ts";
import { MAVEN_SETTINGS, mavenSettings, PUBLIC_REGISTRIES, type Registries, registriesOf } from "./registries.ts";
import { type Surroundings, surroundingsOf, userPath } from "./surroundings.ts";
import { withRealPaths } from "./toolchains.ts";

interface BoxTerms {
  backend: Backend;
  env: NodeJS.ProcessEnv;
  openNetwork: boolean;
  serve(actor: Actor, checkout: string): Promise<BoxServer>;
}

interface OpenTerms {
  /** Six letters or digits. Boxes of one name, one after the other, have their new folders at the same paths. */
  name?: string;
  /** The rest are for the boxes that git runs in. */
  gitDir?: string;
  /** It has no network and no package cache. */
  bare?: boolean;
  oftenEntered?: boolean;
}

/** Opens the boxes of one team, each from the same description. */
export class Boxes implements Sandbox {
  readonly git = new BoxedGit(this);
  /** For what goes with a box. No box sees more of it than its own part. */
  readonly scratch: string;
  private readonly caches: PackageCaches;
  /** A socket's path is limited to about 100 bytes, so sockets and temporary folders lie in /tmp itself. */
  private readonly shortPrefix: string;
  private copied?: { allowed: string; registries: Registries };

  private constructor(
    readonly team: Team,
    private readonly terms: BoxTerms,
    private readonly surroundings: Surroundings,
    private readonly checkouts: string,
  ) {
    this.scratch = join(checkouts, "Sandbox", "Boxes");
    this.caches = new PackageCaches(join(checkouts, "Sandbox", "Caches"), checkouts);
    this.shortPrefix = `teamwork-${short(sha256(checkouts))}-`;
  }

  /** For the team's one supervisor, since it clears away what a killed one left. */
  static async start(team: Team, terms: BoxTerms): Promise<Boxes> {
    const checkouts = worktreeRoot(team);
    // Only a folder that is there can be shown in a box, and a lane may be the first to keep an artifact.
    for (const folder of [checkouts, join(team.paths.tree, "Agents")]) mkdirSync(folder, { recursive: true });
    const boxes = new Boxes(team, terms, await surroundingsOf(team, terms.env, checkouts), checkouts);
    await boxes.clear();
    mkdirSync(boxes.scratch, { recursive: true, mode: 0o700 });
    return boxes;
  }

  get gitConfig(): GitConfig {
    return this.surroundings.gitConfig;
  }

  get registries(): Registries {
    const { registry } = allowances(this.team.settings, this.team.state);
    if (this.copied?.allowed !== registry.join()) {
      const registries = registriesOf(this.terms.env, registry, this.surroundings.projectSettings);
      this.copied = { allowed: registry.join(), registries };
    }
    return this.copied.registries;
  }

  keepsApart(): boolean {
    const { backend, openNetwork } = this.terms;
    return backend.ownLoopback && !openNetwork && allowances(this.team.settings, this.team.state).port.length === 0;
  }

  async clear(): Promise<void> {
    const left = listNames("/tmp").flatMap((name) => (name.startsWith(this.shortPrefix) ? join("/tmp", name) : []));
    const own = left.filter((path) => lstatSync(path, { throwIfNoEntry: false })?.uid === process.getuid?.());
    await Promise.all([this.scratch, ...own].map(removeTree));
    await this.caches.sweep();
  }

  /** The engine's checkout that a folder is in. */
  checkoutAround(folder: string): string | undefined {
    const [kind, name] = relative(this.checkouts, folder).split("/");
    return isInside(this.checkouts, folder) && kind && name ? join(this.checkouts, kind, name) : undefined;
  }

  async open(request: BoxRequest, { name, gitDir, bare = false, oftenEntered = false }: OpenTerms = {}): Promise<Box> {
    const { checkout, actor } = request;
    const hasProject = !bare && !request.isEmpty;
    if (this.checkoutAround(checkout) !== checkout) {
      const hint =
        "Give the task a worktree of its own: commit the work, switch away from its branch, and run `teamwork branch start --task <task>`.";
      throw refusal(
        "not-a-lane-checkout",
        `${checkout} is not one of teamwork's checkouts, so no sandbox may write it.`,
        hint,
      );
    }
    const lasting = newFolder(join(this.scratch, "Box"), name);
    const near = realpathSync(newFolder(join("/tmp", this.shortPrefix), name));
    const [home, tmp, shown] = [join(lasting, "Home"), join(near, "Tmp"), join(near, "Run")];
    const bin = join(shown, "Bin");
    for (const folder of [home, tmp, bin]) mkdirSync(folder, { recursive: true });
    const network = new BoxNetwork(shown);
    let repository: Awaited<ReturnType<BoxedGit["lend"]>> | undefined;
    const close: Box["close"] = async ({ shareDownloads } = {}) => {
      network.close();
      try {
        await repository?.takeBack();
        if (hasProject) await this.caches.takeBack(checkout, shareDownloads);
        if (actor) await this.caches.sweep();
      } finally {
        await Promise.all([lasting, near].map(removeTree));
      }
    };

    try {
      const { backend, openNetwork, env: users } = this.terms;
      const { team, surroundings, registries } = this;
      const allowed = () => allowances(team.settings, team.state);
      if (!gitDir && hasProject) repository = await this.git.lend(checkout, lasting, actor !== undefined);
      const ownGit = gitDir ?? repository?.dir;
      const cache = hasProject ? await this.caches.lend(checkout) : undefined;
      const reach = {
        domains: () => [...PUBLIC_REGISTRIES, ...(request.domains ?? []), ...allowed().domain],
        configured: team.settings.Sandbox.Domains,
        addresses: [...registries.addresses, ...(request.addresses ?? [])],
        ports: allowed().port.map(Number),
      };
      const proxy = bare || openNetwork ? undefined : await network.limit(reach, backend.ownLoopback);
      const socket = actor && join(shown, "Team.sock");
      if (actor && socket) {
        const server = await this.terms.serve(actor, checkout);
        await network.serve(
          createServer({ allowHalfOpen: true }, (connection) => server.answer(connection)),
          socket,
        );
        writeLauncher(bin);
      }

      // So that `npm link` and `npm install --global` work, and go with the box.
      const npmPrefix = join(backend.homeIn({ home }), ".npm-global");
      if (cache) mkdirSync(join(home, ".npm-global", "lib"), { recursive: true });
      const files: Record<string, string> = { ".gitconfig": surroundings.gitConfig.global };
      if (cache) {
        Object.assign(files, registries.files, cache.files, request.files, {
          // With a new home each time, npm would otherwise look for its own update on every run.
          ".npmrc": `${registries.files[".npmrc"] ?? ""}cache=${cache.npm}\nprefix=${npmPrefix}\nupdate-notifier=false\n`,
          [MAVEN_SETTINGS]: mavenSettings(registries.files[MAVEN_SETTINGS] ?? "", cache.maven, proxy?.port),
        });
      }
      for (const [name, text] of Object.entries(files))
        inFolderOf(join(home, name), () => writeFileSync(join(home, name), text, { mode: 0o600 }));
      for (const [name, target] of Object.entries({ ...cache?.links, ...request.links }))
        inFolderOf(join(home, name), () => symlinkSync(target, join(home, name)));

      // A task's submodules are its lane's to change. Git outside a box never enters them.
      const modules = join(gitDirOf(checkout) ?? checkout, "modules");
      const ownsModules = dirname(ownGit ?? "") === dirname(modules);
      const named = [...allowed().read.map(userPath), ...registries.readable, ...(request.readable ?? [])];
      const entry = await backend.enter({
        ...{ cwd: checkout, home, tmp, bin, gitDir: ownGit, openNetwork: openNetwork && !bare, owned: !bare },
        readable: [...surroundings.readable, shown, modules, ...withRealPaths(named)],
        writable: [
          checkout,
          ...(ownGit ? [ownGit] : []),
          ...(ownsModules ? [modules] : []),
          ...(cache?.writable ?? []),
          ...(request.writable ?? []),
        ],
        hidden: surroundings.hidden,
        oftenEntered,
      });
      const passed = passedVariables(runEnvironment(team, checkout, allowed().env), allowed().env, openNetwork);
      const env: NodeJS.ProcessEnv = {
        ...{ ...passed, ...registries.env, ...cache?.env, ...proxy?.env, ...entry.env, ...request.env },
        PATH: [bin, join(npmPrefix, "bin"), passed.PATH].join(delimiter),
        PWD: checkout,
        SHELL: findProgram("bash", users) ?? "/bin/sh",
        // Go otherwise makes its cache's folders read-only.
        GOFLAGS: `${registries.env.GOFLAGS ?? ""} -modcacherw`.trim(),
        ...(socket && { [SOCKET_VARIABLE]: socket, TEAMWORK_CHECKOUT: checkout }),
      };
      if (network.pipes.length === 0) return { words: entry.words, env, home, refused: network.refused, close };
      const init = [process.execPath, packageFile("dist", "box-init.cjs"), JSON.stringify(network.pipes)];
      return { words: [...entry.words, ...init], env: forInit(env), home, refused: network.refused, close };
    } catch (error) {
      await close();
      throw error;
    }
  }
}

/** A folder that is there already may be anyone's, and is never used. */
function newFolder(prefix: string, name?: string): string {
  if (name === undefined) return mkdtempSync(prefix);
  try {
    mkdirSync(prefix + name, { mode: 0o700 });
    return prefix + name;
  } catch {
    return mkdtempSync(prefix);
  }
}

/** The init is a Node program too, and these are not meant for it. Reading extra certificates alone takes it 30 ms. */
function forInit({
  NODE_OPTIONS,
  NODE_EXTRA_CA_CERTS,
  NODE_USE_ENV_PROXY,
  ...env
}: NodeJS.ProcessEnv): NodeJS.ProcessEnv {
  return { ...env, TEAMWORK_HELD: JSON.stringify({ NODE_OPTIONS, NODE_EXTRA_CA_CERTS, NODE_USE_ENV_PROXY }) };
}
