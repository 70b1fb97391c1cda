import { refusal } from "../../failure.ts";
import { runEnvironment } from "../../project/environment.ts";
import type { Session } from "../../project/session.ts";
import { requireFiltersWork } from "../../system/git/checkout.ts";
import { commitWithHooks, hasCommitHooks } from "../../system/git/commit.ts";
import { tryGit } from "../../system/git/git.ts";
import type { Revision } from "../../system/git/revisions.ts";
import type { CheckRun } from "../../team/checks/run.ts";
import { decideGreenBase } from "../../team/gates/base.ts";
import { missingToolIn } from "../../team/gates/cures.ts";
import { dayOneOf, decideExamined, redAtStart } from "../../team/gates/day-one.ts";
import { oneLine } from "../../text.ts";
import { withCleanCheckout } from "./clean-checkout.ts";
import { runGates, toolsOf } from "./gates.ts";
import { filingRepair } from "./red-base.ts";

/** Whatever else a hook refuses, an author may be able to mend. */
async function requireCommitsWork({ team }: Session, checkout: string, { tree }: Revision): Promise<void> {
  const signs = (await tryGit(team.project.root, ["config", "--type=bool", "commit.gpgSign"])).stdout.trim() === "true";
  if (!signs && !(await hasCommitHooks(team.project, /^(pre|commit)/))) return;
  const env = runEnvironment(team, checkout);
  const signed = signs && (await tryGit(team.project.root, ["commit-tree", "-S", "-m", "Try signing", tree], { env }));
  if (signed && !signed.ok) {
    const hint = "Make `git commit` work here, as by unlocking your key, or run `git config commit.gpgSign false`.";
    throw refusal("cannot-sign", "git is set to sign commits, and cannot.", hint).with({ detail: signed.output });
  }
  const { ok, output } = await commitWithHooks(team.project, checkout, "chore: try the hooks\n", {
    env,
    empty: true,
    isTrial: true,
  });
  const tool = !ok && missingToolIn(output);
  if (!tool) return;
  throw refusal(
    "hook-lacks-tool",
    `A commit hook needs ${oneLine(tool, 100)}, which teamwork's checkouts lack, so nothing could be committed.`,
    'Install it and put it on the PATH, or have the set-up install it: `teamwork gates setup "<step>"`. If you have it, name its folder in Sandbox.Read in Settings.json.',
  ).with({ detail: output });
}

/** What fails on a commit, of its set-up and its gates. It throws where git cannot even check that out, or commit on it. */
export async function redOn(session: Session, tip: Revision): Promise<CheckRun[]> {
  const failed = await withCleanCheckout(session, tip, async (checkout) => {
    await requireFiltersWork(checkout.path);
    const setUp = await checkout.prepare();
    if (!setUp && session.state.landed.count === 0) await requireCommitsWork(session, checkout.path, tip);
    return setUp;
  });
  return failed ? [failed] : redAtStart(await runGates(session, tip, { tools: toolsOf(session) }));
}

/** Gates the base, and then asks the person, files the repair that they asked for, or lets the work begin. */
export async function examineBase(session: Session): Promise<void> {
  const tip = await session.base.tip();
  const red = await redOn(session, tip);
  const repairing = await filingRepair(session, tip.commit, red);
  await session.commit((turn) => {
    const { brief = 0, repair } = dayOneOf(turn) ?? {};
    if (red.length === 0) return [...decideExamined(turn, red), ...decideGreenBase(turn, tip.commit)];
    return repair === "wanted"
      ? [...repairing(turn), { type: "base.examined", brief, repair: "filed" }]
      : decideExamined(turn, red);
  });
}
