import picomatch from "picomatch";
import { Session } from "../../project/session.ts";
import { gitList } from "../../system/git/git.ts";
import { basesInPlay } from "../../team/briefs/scope.ts";
import { decideDetectedGates } from "../../team/gates/setup.ts";
import { ENGINE } from "../../team/turn.ts";
import { manifestsIn, toolchainIn } from "./manifests.ts";
import { DETECTED_FROM, LOCKFILES, MANIFESTS } from "./package-files.ts";
import { gateBase } from "./red-base.ts";

/**
 * Takes up the gates that the base's manifests declare, and runs them there. It looks only where a gate waits for a
 * manifest, or where one of these changes has added one.
 */
export async function followProject(
  session: Session,
  landed: readonly { from?: string; commit?: string }[],
): Promise<string[]> {
  const { team, caller, base } = session;
  const { root } = team.project;
  const addedBy = ({ from, commit }: (typeof landed)[number]): Promise<string[]> | string[] =>
    from && commit ? gitList(root, ["diff-tree", "-r", "-z", "--name-only", "--diff-filter=A", from, commit]) : [];
  const added = (await Promise.all(landed.map(addedBy))).flat();
  const folders = ["", `${team.state.origin.folder ?? ""}/`, ".github/", ".gitea/", ".forgejo/"];
  const isManifest = picomatch([...LOCKFILES, ...MANIFESTS, ...DETECTED_FROM], { dot: true });
  const isNews = added.some((path) =>
    folders.some((folder) => path.startsWith(folder) && isManifest(path.slice(folder.length))),
  );
  if (!isNews && !team.state.gates.list.some(({ awaits }) => awaits)) return [];

  // Gates are the whole team's, and another branch may lack what this one has gained.
  if (basesInPlay(session).length > 1 && team.state.gates.list.some(({ awaits }) => !awaits)) return [];

  const engine = new Session(team, caller, { actor: ENGINE, base: base.name });
  const tip = await base.tip();
  const manifests = await manifestsIn(root, tip.tree);
  const { gates } = await toolchainIn(team, manifests);
  const before = team.state.gates.list.map(({ name }) => name);
  const events = await engine.commit((turn) => decideDetectedGates(turn, gates, manifests.has));
  if (events.length > 0) await gateBase(engine, tip, { repair: true });
  return team.state.gates.list.flatMap(({ name, command }) =>
    before.includes(name) ? [] : `The project now has the gate ${name}: ${command}`,
  );
}
