import { cannotAnswer } from "../failure.ts";
import type { Revision } from "../system/git/revisions.ts";

/** The branch that work is cut from and lands on, as this clone has it. */
export class BaseBranch {
  constructor(
    private readonly root: string,
    readonly name: string,
  ) {}

  async findTip(): Promise<Revision | undefined> {
    return (await import("../system/git/revisions.ts")).branchTip(this.root, this.name);
  }

  async tip(): Promise<Revision> {
    const tip = await this.findTip();
    if (tip) return tip;
    const hint =
      "Make a first commit on it (`teamwork repo` commits the team's own files), or name another with `teamwork init --base <branch>`.";
    throw cannotAnswer("no-base", `The base branch ${this.name} has no commit.`, hint);
  }
}
