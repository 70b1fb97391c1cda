import { accessSync, constants, existsSync } from "node:fs";
import { dirname, resolve } from "node:path";
import { redOn } from "../delivery/checks/day-one.ts";
import { detectToolchain } from "../delivery/checks/detect.ts";
import { unlinkedEnvNotes } from "../delivery/checks/linked-files.ts";
import { openTeam, withTeam } from "../delivery/open-team.ts";
import { addressOf } from "../delivery/remote/forge/address.ts";
import { loginsOf } from "../delivery/remote/forge/login.ts";
import { asFailure, refusal } from "../failure.ts";
import { folderOf, teamNames } from "../project/choose-team.ts";
import { type Caller, Session } from "../project/session.ts";
import type { Team } from "../project/team.ts";
import { worktreeRoot } from "../project/worktrees.ts";
import { verifyWithManifest } from "../records/audit/verify.ts";
import { chooseBackend } from "../sandbox/trial.ts";
import { missingIdentity } from "../system/git/commit.ts";
import { git, tryGit } from "../system/git/git.ts";
import { locateProject } from "../system/git/locate.ts";
import { findProgram } from "../system/process/programs.ts";
import { type GateClass, isOfClass, missingClasses } from "../team/audit/gate-classes.ts";
import type { CheckRun } from "../team/checks/run.ts";
import { cureOf } from "../team/gates/cures.ts";
import { redText } from "../team/gates/day-one.ts";
import type { Gate } from "../team/gates/state.ts";
import { HOSTS } from "../team/models/state.ts";
import { rosterWarnings } from "../team/roster/staffing.ts";
import { type RemoteSettings, withDefaults } from "../team/settings.ts";
import { ENGINE } from "../team/turn.ts";
import { count, shellWord } from "../text.ts";
import { findHost } from "./hosts/find.ts";
import { checkHost, requireVersion } from "./hosts/version.ts";

export interface Check {
  name: string;
  /** A warning is something that the team can work without. */
  status: "ok" | "warn" | "fail";
  message: string;
  hint?: string;
}

interface Diagnosis {
  ok: boolean;
  checks: Check[];
  missingGates: GateClass[];
}

/** Whatever the look throws is that check's failure, and the other checks go on. */
async function check(name: string, look: () => string | Promise<string>): Promise<Check> {
  try {
    return { name, status: "ok", message: await look() };
  } catch (error) {
    const { message, hint } = asFailure(error);
    return { name, status: "fail", message, hint };
  }
}

const asWarning = (seen: Check): Check => (seen.status === "fail" ? { ...seen, status: "warn" } : seen);

/** Starts a real box, and each installed host in one. Without a host nothing needs a box, so its failure is then a warning. */
async function agentChecks(env: NodeJS.ProcessEnv, folder: string): Promise<Check[]> {
  const hosts = HOSTS.filter((host) => findProgram(host, env));
  const backend = await chooseBackend(env);
  const sandbox = await check("sandbox", () =>
    checkHost(findHost("command", env), backend, folder).then(() => `${backend.name} starts`),
  );
  const each = await Promise.all(
    hosts.map((name) =>
      check(name, async () => {
        const host = findHost(name, env);
        const version = await checkHost(host, sandbox.status === "ok" ? backend : undefined, folder);
        const { billed } = host.account(env, {});
        return `${version ?? "starts"}; ${billed ? `it bills ${billed}` : "no login was found"}`;
      }),
    ),
  );
  const found: Check = {
    name: "hosts",
    status: hosts.length > 0 ? "ok" : "warn",
    message: hosts.join(", ") || `None of ${HOSTS.join(", ")} is on the PATH.`,
  };
  // `run` takes the first host, so trouble with another does not stop it.
  return [
    found,
    hosts.length > 0 ? sandbox : asWarning(sandbox),
    ...each.map((seen, at) => (at === 0 ? seen : asWarning(seen))),
  ];
}

async function machineChecks({ cwd, project, env }: Caller): Promise<Check[]> {
  const folder = resolve(cwd, project ?? ".");
  const atLeast = (program: string, found: string, least: string): string =>
    requireVersion(program, found, least, `Install ${program} ${least} or later.`);
  const checks = await Promise.all([
    // No command starts on one that is too old.
    check("node", () => process.versions.node),
    check("git", async () => atLeast("git", (await git(folder, ["--version"])).split(" ")[2] ?? "", "2.31")),
    check("identity", async () => {
      const objection = await missingIdentity(folder);
      if (objection) throw objection;
      return "git has a name and an address to commit with";
    }),
    agentChecks(env, folder),
  ]);
  return checks.flat();
}

/** Whether a pull request could be opened, as far as can be told with no request. Other work needs no git host. */
async function gitHostChecks({ env }: Caller, root: string, settings: RemoteSettings): Promise<Check[]> {
  const { ok, stdout } = await tryGit(root, ["remote", "get-url", "--push", "--", settings.Name]);
  if (!ok) return [];
  const seen = await check("git host", () => {
    const { api, token, tokenAdvice } = addressOf(stdout.trim(), settings, env, loginsOf(env));
    const { host } = new URL(api);
    if (!token)
      throw refusal("no-token", `There is no token for ${host}, which a pull request needs.`, `${tokenAdvice}.`);
    return `${host}, with a token`;
  });
  return [asWarning(seen)];
}

function requireWritable(path: string): string {
  if (!existsSync(path)) requireWritable(dirname(path));
  else accessSync(path, constants.W_OK);
  return path;
}

async function gateChecks({ project, state }: Team, missing: readonly GateClass[]): Promise<Check[]> {
  let offered: Gate[] = [];
  const manifests = await check("manifests", () => {
    offered = detectToolchain(project.root, [], state.origin.folder).gates;
    return `${count(offered.length, "check")} found`;
  });
  const absent = missing.map((kind): Check => {
    const { name = kind.replace(/ check$/, ""), command = "<command>" } =
      offered.find((gate) => isOfClass(gate, kind)) ?? {};
    const hint = `Run \`teamwork gates add ${name} --command ${shellWord(command)}\`.`;
    return { name: "gates", status: "warn", message: `No command for ${kind}.`, hint };
  });
  const names = state.gates.list.map(({ name }) => name).join(", ");
  return [manifests, ...(names ? [{ name: "gates", status: "ok", message: names } as const] : []), ...absent];
}

/** As `run` does before any agent starts, but in no sandbox. A gate that has passed on this tree is not run again. */
async function baseChecks(session: Session): Promise<Check[]> {
  const tip = await session.base.findTip();
  if (!tip) return [];
  let red: CheckRun[] = [];
  const checkout = await check("checkout", async () => {
    red = await redOn(session, tip);
    return `${session.base.name} can be checked out${red.length > 0 ? "" : ", and nothing fails on it"}`;
  });
  const failing = red.map((run): Check => {
    return { name: run.gate ? "gates" : "set-up", status: "fail", message: redText(run), hint: cureOf(run) };
  });
  return [checkout, ...failing];
}

async function teamChecks(team: Team, missing: readonly GateClass[]): Promise<Check[]> {
  const { base, state } = team;
  const checks = await Promise.all([
    check("ledger", async () => {
      const { intact, records, problems, hint = "" } = await verifyWithManifest(team);
      if (!intact) throw refusal("ledger-broken", problems[0] ?? "", hint);
      return `${count(records, "record")}, intact`;
    }),
    check("base", () => base.tip().then(() => base.name)),
    check("tree", () => requireWritable(team.paths.tree)),
    check("worktrees", () => requireWritable(worktreeRoot(team))),
  ]);
  const roster = rosterWarnings(state).map((message): Check => ({ name: "roster", status: "warn", message }));
  const links = (await unlinkedEnvNotes(team)).map((message): Check => ({ name: "links", status: "warn", message }));
  return [...checks, ...roster, ...links, ...(await gateChecks(team, missing))];
}

const isSound = (checks: readonly Check[]): boolean => checks.every(({ status }) => status !== "fail");

/** Works where there is no team, or one that does not load, and says so. It changes nothing of the user's. */
export async function diagnose(caller: Caller, { quick = false } = {}): Promise<Diagnosis> {
  const checks = await machineChecks(caller);
  let missingGates: GateClass[] = [];
  const project = locateProject(folderOf(caller));
  if (caller.team === undefined && (!project || teamNames(project).length === 0)) {
    const hint = '`teamwork run "<what you want>"` makes one.';
    if (project) checks.push(...(await gitHostChecks(caller, project.root, withDefaults({ Base: "" }).Remote)));
    checks.push({ name: "team", status: "warn", message: "There is none yet.", hint });
    return { ok: isSound(checks), checks, missingGates };
  }
  let ofTeam: Check[] = [];
  const opened = await check("team", async () => {
    return withTeam(openTeam(caller), async (team) => {
      checks.push(...(await gitHostChecks(caller, team.project.root, team.settings.Remote)));
      missingGates = missingClasses(team.state.gates.list);
      ofTeam = await teamChecks(team, missingGates);
      // A run is recorded, which takes a ledger that is whole and can be written.
      if (!quick && isSound(ofTeam)) ofTeam.push(...(await baseChecks(new Session(team, caller, { actor: ENGINE }))));
      return `${team.name}, ${count(team.state.roster.instances.length, "instance")}`;
    });
  });
  checks.push(opened, ...ofTeam);
  return { ok: isSound(checks), checks, missingGates };
}
