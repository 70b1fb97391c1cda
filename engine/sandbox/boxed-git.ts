import { createHash, randomBytes } from "node:crypto";
import { createWriteStream, existsSync, mkdtempSync, renameSync, writeFileSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { pipeline } from "node:stream/promises";
import glob from "fast-glob";
import { refusal } from "../failure.ts";
import { readInside, streamInside } from "../system/files/inside.ts";
import { readCache } from "../system/files/read.ts";
import { inFolderOf, removeFile, removeTree, replaceFile, temporaryName } from "../system/files/write.ts";
import { type GitGuard, type GitOptions, type GitResult, git, spawnGit, verbOf } from "../system/git/git.ts";
import { branchTip } from "../system/git/revisions.ts";
import { Queue } from "../system/queue.ts";
import { shellWord } from "../text.ts";
import type { Boxes } from "./boxes.ts";
import { type Head, lastingGitOf, makePrivateGit } from "./private-git.ts";

/** These read history and nothing of a checkout. The user's repository answers them, since a box's could lie. */
const HISTORY = /^(cat-file|merge-base|diff-tree|ls-tree|commit-tree|rev-parse|rev-list|log|for-each-ref|var)$/;

const OUTSIDE = { outside: true };

interface Private {
  dir: string;
  queue: Queue;
  /** For a task's: what the user's repository was last given, and the file that says so. */
  published?: Head;
  record?: string;
}

/**
 * Keeps the supervisor's git from running a lane's code outside a box. Where a lane works, git itself runs in a box,
 * on the lane's private repository. In the engine's other checkouts it runs outside, on a repository that no box can
 * write, and the programs that it starts there are boxed.
 */
export class BoxedGit implements GitGuard {
  private readonly known = new Map<string, Private>();
  private readonly making = new Queue();
  tryHooks?: GitGuard["tryHooks"];

  constructor(private readonly boxes: Boxes) {}

  /** The private repository for a box on the checkout. `scratch` is where to make one that goes with that box. */
  async lend(checkout: string, scratch: string, forLane: boolean): Promise<{ dir: string; takeBack(): Promise<void> }> {
    const { project } = this.boxes.team;
    if (basename(dirname(checkout)) === "Tasks") {
      const { dir } = await this.lasting(checkout);
      return { dir, takeBack: () => this.publish(checkout) };
    }
    const dir = join(scratch, "Git");
    await makePrivateGit(project, checkout, dir, this.boxes.gitConfig.local);
    if (forLane) this.known.set(checkout, { dir, queue: new Queue() });
    return { dir, takeBack: async () => void (forLane && this.known.delete(checkout)) };
  }

  async run(cwd: string, args: readonly string[], options: GitOptions): Promise<GitResult> {
    const checkout = this.boxes.checkoutAround(cwd);
    const verb = verbOf(args) ?? "";
    if (checkout === undefined || HISTORY.test(verb)) return spawnGit(cwd, args, options);
    // Which branch a checkout is on is the user's repository's to know, and a new private one is made from that.
    if (verb === "switch") await this.discard(checkout);
    const own = await this.privateOf(checkout);
    if (!own) return this.withBoxedDrivers(checkout, (drivers) => spawnGit(cwd, [...drivers, ...args], options));
    const result = await this.inBox(checkout, own.dir, cwd, args, options);
    if (verb === "write-tree" && result.ok) await this.bringOut(checkout, own.dir, result.stdout.trim());
    if (verb === "commit" || verb === "merge") await this.publish(checkout);
    return result;
  }

  /** Gives the user's repository what the lane has committed on its task's branch. */
  async publish(checkout: string): Promise<void> {
    const own = await this.privateOf(checkout);
    await own?.queue.add(async () => {
      const { dir, published, record = "" } = own;
      if (!published?.branch) return;
      const ref = `refs/heads/${published.branch}`;
      const commit = await this.tipIn(checkout, dir, ref);
      if (commit === undefined || commit === published.commit) return;
      await this.bringOut(checkout, dir, commit, published.commit);
      await git(checkout, ["update-ref", "-m", "teamwork: from the sandbox", ref, commit, published.commit], OUTSIDE);
      own.published = { ...published, commit };
      replaceFile(record, JSON.stringify(own.published));
      // This touches no file of the checkout.
      await git(checkout, ["read-tree", "--reset", commit], OUTSIDE);
      for (const name of ["MERGE_HEAD", "MERGE_MSG", "MERGE_MODE"]) removeFile(join(dirname(dir), name));
    });
  }

  /** Shows the lane where a branch of the user's, such as the base, now is. */
  async show(checkout: string, branch: string): Promise<void> {
    const [own, tip] = await Promise.all([this.privateOf(checkout), branchTip(this.boxes.team.project.root, branch)]);
    const ref = `refs/heads/${branch}`;
    if (own && tip && looseTip(own.dir, ref) !== tip.commit)
      await this.inBox(checkout, own.dir, checkout, ["update-ref", ref, tip.commit], {});
  }

  /** Commits what is staged in a checkout where no lane works, in a box and with hooks. Only the commit comes out. */
  async commitInBox(
    checkout: string,
    args: readonly string[],
    options: GitOptions,
  ): Promise<GitResult & { commit?: string }> {
    const scratch = mkdtempSync(join(this.boxes.scratch, "Commit"));
    try {
      const dir = join(scratch, "Git");
      const before = await makePrivateGit(this.boxes.team.project, checkout, dir, this.boxes.gitConfig.local);
      const result = await this.inBox(checkout, dir, checkout, args, options);
      const commit = result.ok ? await this.tipIn(checkout, dir, "HEAD") : undefined;
      if (commit) await this.bringOut(checkout, dir, commit, before.commit);
      return { ...result, commit };
    } finally {
      await removeTree(scratch);
    }
  }

  async isBoxed(checkout: string): Promise<boolean> {
    return (await this.privateOf(checkout)) !== undefined;
  }

  private async privateOf(checkout: string): Promise<Private | undefined> {
    if (basename(dirname(checkout)) !== "Tasks") return this.known.get(checkout);
    return existsSync(lastingGitOf(checkout).dir) ? this.lasting(checkout) : undefined;
  }

  /** It is made again where the branch has moved without it, as when a person has committed there. */
  private lasting(checkout: string): Promise<Private> {
    return this.making.add(async () => {
      const { project } = this.boxes.team;
      const { dir, record } = lastingGitOf(checkout);
      const own = this.known.get(checkout) ?? { dir, record, queue: new Queue() };
      this.known.set(checkout, own);
      await own.queue.add(async () => {
        own.published = readCache<Head>(record);
        const { branch, commit } = own.published ?? {};
        if (own.published && (!branch || (await branchTip(project.root, branch))?.commit === commit)) return;
        await this.discard(checkout);
        own.published = await makePrivateGit(project, checkout, dir, this.boxes.gitConfig.local);
        replaceFile(record, JSON.stringify(own.published));
      });
      return Object.assign(own, { dir, record });
    });
  }

  private async discard(checkout: string): Promise<void> {
    const { dir, record } = lastingGitOf(checkout);
    removeFile(record);
    await removeTree(dir);
  }

  private async tipIn(checkout: string, dir: string, ref: string): Promise<string | undefined> {
    const loose = looseTip(dir, ref);
    if (loose) return loose;
    const { stdout } = await this.inBox(checkout, dir, checkout, ["rev-parse", "--verify", "--quiet", ref], {});
    return OBJECT_ID.exec(stdout)?.[1];
  }

  /** The box packs the objects, and git outside names each by its content and checks that nothing is missing. */
  private async bringOut(checkout: string, dir: string, object: string, known?: string): Promise<void> {
    const { root } = this.boxes.team.project;
    const input = `${object}\n${known ? `^${known}\n` : ""}`;
    const packing = ["pack-objects", "--quiet", "--revs", "--local", "--stdout"];
    const packed = await this.inBox(checkout, dir, checkout, packing, { input, binary: true });
    const unpacked = packed.ok
      ? await spawnGit(root, ["unpack-objects", "-q", "--strict"], { input: packed.bytes })
      : packed;
    if (!unpacked.ok) {
      const hint = "Run `git fsck` there, and commit again what it names.";
      throw refusal("bad-commit", `The commits made in ${checkout} cannot be taken in.`, hint).with({
        detail: unpacked.output,
      });
    }
    await this.bringOutLargeFiles(dir);
  }

  /** Git LFS keeps a file under its hash, beside the objects. */
  private async bringOutLargeFiles(dir: string): Promise<void> {
    const { gitDir } = this.boxes.team.project;
    if (!existsSync(join(dir, "lfs"))) return;
    const names = await glob("lfs/objects/*/*/*", { cwd: dir, followSymbolicLinks: false });
    for (const name of names.filter((each) => /^lfs\/objects\/(\w\w)\/(\w\w)\/\1\2\w{60}$/.test(each))) {
      const [target, hash] = [join(gitDir, name), createHash("sha256")];
      const source = existsSync(target) ? undefined : streamInside(dir, join(dir, name));
      if (!source) continue;
      const draft = temporaryName(target);
      inFolderOf(draft, () => writeFileSync(draft, ""));
      await pipeline(
        source.on("data", (chunk) => hash.update(chunk)),
        createWriteStream(draft),
      );
      if (hash.digest("hex") === basename(name)) renameSync(draft, target);
      else removeFile(draft);
    }
  }

  private async inBox(
    checkout: string,
    gitDir: string,
    cwd: string,
    args: readonly string[],
    options: GitOptions,
  ): Promise<GitResult> {
    const { hooks, env = {}, readable = [] } = options;
    const index = env.GIT_INDEX_FILE;
    const box = await this.boxes.open(
      {
        checkout,
        env: Object.fromEntries(
          Object.entries(env).filter(([name]) => /^GIT_(INDEX_FILE|AUTHOR_|COMMITTER_)/.test(name)),
        ),
        readable: [...readable],
        writable: index ? [dirname(index)] : [],
      },
      { gitDir, bare: hooks === undefined || hooks === "/dev/null" },
    );
    try {
      return await spawnGit(cwd, args, { ...options, box, detached: true });
    } finally {
      await box.close();
    }
  }

  /** A filter or merge driver of the user's may be a script in the project, which a lane can have rewritten. */
  private async withBoxedDrivers(checkout: string, use: (config: string[]) => Promise<GitResult>): Promise<GitResult> {
    const { drivers } = this.boxes.gitConfig;
    if (drivers.length === 0) return use([]);
    const scratch = mkdtempSync(join(this.boxes.scratch, "Drivers"));
    const box = await this.boxes.open({ checkout }, { bare: true, oftenEntered: true });
    try {
      const variables = Object.entries(box.env).flatMap(([name, value]) =>
        value === undefined ? [] : `${name}=${value}`,
      );
      const words = ["env", "-i", ...variables, ...box.words, "/bin/sh", "-c"];
      writeFileSync(join(scratch, "Enter"), `exec ${words.map(shellWord).join(" ")} "$1"\n`);
      // Git puts file names into the command as text. Inside a here-document, the shell outside reads none of it.
      const end = randomBytes(16).toString("hex");
      const enter = shellWord(join(scratch, "Enter"));
      const boxed = (key: string, command: string): string =>
        `text() { cat <<'${end}'\n${command}\n${end}\n}; exec /bin/sh ${key.endsWith(".process") ? enter : enter.replaceAll("%", "%%")} "$(text)"`;
      return await use(drivers.flatMap(([key, command]) => (command ? ["-c", `${key}=${boxed(key, command)}`] : [])));
    } finally {
      await Promise.all([box.close(), removeTree(scratch)]);
    }
  }
}

const OBJECT_ID = /^([\da-f]{40}|[\da-f]{64})\n?$/;

function looseTip(dir: string, ref: string): string | undefined {
  return OBJECT_ID.exec(readInside(dir, join(dir, ref), 100)?.toString() ?? "")?.[1];
}
