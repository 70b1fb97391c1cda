import { addOrResume } from "../../delivery/briefs/add.ts";
import { badInput, cannotAnswer, nothingToDo } from "../../failure.ts";
import type { Session } from "../../project/session.ts";
import type { Team } from "../../project/team.ts";
import { currentBranch } from "../../system/git/revisions.ts";
import { branchOn } from "../../team/briefs/scope.ts";
import { decideTeamPause } from "../../team/lanes/pauses.ts";
import type { RosterTier } from "../../team/roster/roles.ts";
import type { Handed } from "../../team/supervisor/handed.ts";
import { openRoots } from "../../team/workflows/lookup.ts";
import { isStopWanted } from "../../team/workflows/supervised.ts";
import type { Choices } from "./options.ts";

/** What `run` and `up` are asked for. */
export interface Request extends Choices {
  brief?: string;
  branch?: string;
  pr?: boolean;
  plan?: boolean;
  quick?: boolean;
  issue?: string;
  issues?: string;
  roster?: RosterTier;
  agents?: string[];
  stay?: boolean;
}

export function requireCoherent({ brief, branch, pr, plan, quick, issue, issues, stay }: Request): void {
  if (quick && (plan || brief === undefined))
    throw badInput(
      plan ? "--quick has no plan to approve." : "--quick needs the change in your own words.",
      'Run `teamwork run --quick "<change>"`, or leave out --quick.',
    );
  if (brief !== undefined && issue !== undefined)
    throw badInput("An issue is the brief.", "Give a brief or --issue, not both.");
  if (brief === undefined && issue === undefined && (branch !== undefined || pr || plan)) {
    const hint = pr
      ? "Give one. For a brief that is finished, run `teamwork pr open`."
      : 'Run `teamwork run "<what you want>"` with it.';
    throw badInput(
      `${branch !== undefined ? "--branch" : pr ? "--pr" : "--plan"} is about a brief, and none was given.`,
      hint,
    );
  }
  if (issues !== undefined && !stay)
    throw badInput("--issues waits for more issues.", "Run `teamwork up --issues <label>`, or add --stay.");
}

/** Records what was asked for, unless the same command is only being typed again. A team that was paused goes on. */
export async function takeRequest(session: Session, request: Request): Promise<Handed | undefined> {
  const handed = await recordRequest(session, request);
  await session.commitIfAny((turn) => decideTeamPause(turn, false));
  return handed;
}

async function recordRequest(
  session: Session,
  { brief: text, branch, pr, plan: needsApproval, quick: isQuick, issue }: Request,
): Promise<Handed | undefined> {
  const { caller, team } = session;
  if (issue !== undefined)
    return {
      issue: await (await import("../../delivery/remote/issues.ts")).wantIssue(session, issue, {
        branch,
        needsApproval,
      }),
    };
  if (text === undefined) return undefined;
  const { number, base } = await addOrResume(session, { text, branch, wantsPull: pr, needsApproval, isQuick });
  const here = await currentBranch(team.project.root);
  const usual = team.settings.Base;
  const [first = number] = branchOn({ state: session.state, base: base ?? usual })?.briefs ?? [];
  const origin =
    first === number ? `cut from ${pr ? `${team.settings.Remote.Name}/` : ""}${usual}` : `after brief ${first}`;
  caller.narrate?.(
    base && base !== usual
      ? `Brief ${number} lands on ${base}, ${origin}. Your checkout is left alone.`
      : `Brief ${number} lands on ${usual}${here === usual ? ", the branch that you are on" : `, the team's base. \`teamwork init --base <branch>\` changes that`}.`,
  );
  return { brief: number };
}

export function requireWork(team: Team | undefined): void {
  const { briefs, tasks, tracker } = team?.state ?? {};
  const isAsked = team && (isStopWanted(team.state) || openRoots(team.state).length > 0);
  if (isAsked || tasks?.size || tracker?.wanted.length) return;
  const message = `There is no ${briefs?.list.length ? "open " : ""}brief and no work to carry on with.`;
  throw (team ? nothingToDo : cannotAnswer)("no-brief", message, 'Run `teamwork run "<what you want>"`.');
}
