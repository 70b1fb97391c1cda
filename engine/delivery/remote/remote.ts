import { cannotAnswer, type Failure, refusal } from "../../failure.ts";
import type { Session } from "../../project/session.ts";
import { hooksFolder } from "../../system/git/commit.ts";
import { type GitResult, tryGit } from "../../system/git/git.ts";
import { findRevision } from "../../system/git/revisions.ts";
import { maskRemoteOutput } from "../../system/secrets/mask.ts";
import { PLAIN_FETCH, UNLESS_STALLED } from "../shared/remote.ts";
import { addressOf } from "./forge/address.ts";
import type { Forge } from "./forge/forge.ts";
import { gitea } from "./forge/gitea.ts";
import { github } from "./forge/github.ts";
import { gitlab } from "./forge/gitlab.ts";
import { loginsOf } from "./forge/login.ts";

const ADAPTERS = { github, gitlab, gitea };

/** The project's git remote, reached with git's own credentials. Its address may hold a password, so it is private. */
export class Remote {
  readonly name: string;
  private readonly root: string;

  private constructor(
    private readonly session: Session,
    private readonly fetchUrl: string,
    private readonly pushUrls: string[],
  ) {
    this.name = session.settings.Remote.Name;
    this.root = session.team.project.root;
  }

  static async open(session: Session): Promise<Remote> {
    const { Name } = session.settings.Remote;
    const urls = (...flags: string[]): Promise<GitResult> =>
      tryGit(session.team.project.root, ["remote", "get-url", ...flags, "--", Name]);
    const [fetching, pushing] = await Promise.all([urls(), urls("--push", "--all")]);
    if (pushing.ok) return new Remote(session, fetching.stdout.trim(), pushing.stdout.trim().split("\n"));
    throw cannotAnswer(
      "no-remote",
      `The project has no git remote named ${Name}.`,
      `Run \`git remote add ${Name} <address>\`, or set Remote.Name in Settings.json.`,
    );
  }

  /** The adapter for this remote's forge. Making it sends no request. */
  forge(): Forge {
    const { settings, caller } = this.session;
    const address = addressOf(this.pushUrls[0] ?? "", settings.Remote, caller.env, loginsOf(caller.env));
    return ADAPTERS[address.kind](address);
  }

  /** What a ref holds at each address that a push goes to, which need not be the one that is fetched from. */
  read(ref: string): Promise<(string | undefined)[]> {
    return Promise.all(this.pushUrls.map((url) => this.readAt(url, ref)));
  }

  /** The commit at the tip of a branch, brought into this repository without moving any branch here. */
  async fetch(branch: string): Promise<string | undefined> {
    const [url = ""] = this.pushUrls;
    const ref = `refs/heads/${branch}`;
    const tip = await this.readAt(url, ref);
    if (tip && !(await findRevision(this.root, tip)))
      await this.ask(["fetch", ...PLAIN_FETCH, "--refmap=", "--", this.target(url), ref]);
    return tip;
  }

  /** Brings a branch's remote-tracking ref up to date, as the user's own fetch would. A failure is ignored. */
  async track(branch: string): Promise<void> {
    await tryGit(this.root, [...UNLESS_STALLED, "fetch", ...PLAIN_FETCH, "--", this.name, `refs/heads/${branch}`]);
  }

  async defaultBranch(): Promise<string | undefined> {
    const listing = await this.ask(["ls-remote", "--symref", "--", this.target(this.pushUrls[0] ?? ""), "HEAD"]);
    return /^ref: refs\/heads\/(.+)\tHEAD$/m.exec(listing)?.[1];
  }

  /** Pushes one object to one ref, through the user's pre-push hook, and reads it back. */
  async push(object: string, ref: string, options: { hint?: string; replacing?: string } = {}): Promise<void> {
    const { hint = "Clear what git reports, then run it again.", replacing } = options;
    const lease = replacing ? [`--force-with-lease=${ref}:${replacing}`] : [];
    const args = this.pushArguments(["--recurse-submodules=check", ...lease], `${object}:${ref}`);
    const pushed = await tryGit(this.root, args, { hooks: await hooksFolder(this.session.team.project) });
    if (!pushed.ok)
      throw await withOutput(refusal("push-refused", `${ref} could not be pushed to ${this.name}.`, hint), pushed);
    if ((await this.read(ref)).every((held) => held === object)) return;
    throw refusal(
      "push-unproved",
      `${this.name} took the push, but reading it back shows something else at ${ref}.`,
      `Run \`git ls-remote ${this.name}\` to see what it holds.`,
    );
  }

  /** Deletes a branch if it is still at `commit`. A refusal is ignored. */
  async remove(ref: string, commit: string): Promise<void> {
    await tryGit(this.root, this.pushArguments([`--force-with-lease=${ref}:${commit}`], `:${ref}`));
  }

  private pushArguments(flags: readonly string[], refspec: string): string[] {
    return [...UNLESS_STALLED, "push", "--no-follow-tags", ...flags, "--", this.name, refspec];
  }

  private target(url: string): string {
    return url === this.fetchUrl ? this.name : url;
  }

  private async readAt(url: string, ref: string): Promise<string | undefined> {
    const listing = await this.ask(["ls-remote", "--", this.target(url), ref]);
    return listing
      .split("\n")
      .find((line) => line.endsWith(`\t${ref}`))
      ?.split("\t")[0];
  }

  private async ask(args: string[]): Promise<string> {
    const result = await tryGit(this.root, [...UNLESS_STALLED, ...args]);
    if (result.ok) return result.stdout;
    const hint = `Make \`git ls-remote ${this.name}\` work without a prompt, then run it again.`;
    throw await withOutput(cannotAnswer("unreadable", `unreadable: git could not reach ${this.name}.`, hint), result);
  }
}

async function withOutput(failure: Failure, { output }: GitResult): Promise<Failure> {
  return failure.with({ detail: (await maskRemoteOutput(output)).split("\n").slice(-30).join("\n") });
}
