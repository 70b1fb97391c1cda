import { relative } from "node:path";
import { ignoredIn } from "../../delivery/checks/linked-files.ts";
import { manifestsIn, toolchainAt } from "../../delivery/checks/manifests.ts";
import { LOCKFILES, MANIFESTS } from "../../delivery/checks/package-files.ts";
import { isWhole } from "../../system/git/checkout.ts";
import { gitList } from "../../system/git/git.ts";
import { gitDirOf, type Project } from "../../system/git/locate.ts";
import { findRevision } from "../../system/git/revisions.ts";
import type { Toolchain } from "../../team/gates/setup.ts";
import { commandLine, oneLine, shellWord } from "../../text.ts";

export interface Detected extends Toolchain {
  /** Of the package that they are for, where that is not the top of the project. */
  folder?: string;
}

const MOST_LEFT_OUT = 3;

export function untrackedManifests({ root }: Project): Promise<string[]> {
  const names = [...MANIFESTS, ...LOCKFILES].map((name) => `:(glob)${name}`);
  return gitList(root, ["ls-files", "-z", "--others", "--exclude-standard", "--", ...names]);
}

/** The gates and the set-up for a team that is started in this folder. */
export async function toolchainOf({ root, checkout }: Project, startedIn: string): Promise<Detected> {
  const [{ detectToolchain, packageAround }, ignored] = await Promise.all([
    import("../../delivery/checks/detect.ts"),
    ignoredIn(root),
  ]);
  const folder = packageAround(root, ignored, relative(checkout, startedIn));
  // A sparse checkout does not have all that says how the project is checked.
  const head = isWhole(gitDirOf(root) ?? root) ? undefined : await findRevision(root, "HEAD");
  const found = head
    ? await toolchainAt(root, await manifestsIn(root, head.tree), folder)
    : detectToolchain(root, ignored, folder);
  return { ...found, folder: folder || undefined };
}

export function notesOn({ folder, leftOut = [] }: Detected): string[] {
  return [
    ...(folder ? [`The gates and the set-up are those of ${oneLine(folder)}, where the team was started.`] : []),
    ...leftOut
      .slice(0, MOST_LEFT_OUT)
      .map(
        ({ command, needs }, at) =>
          `CI runs a check with ${needs}, so it is no gate. If it passes here, run \`teamwork gates add live${at > 0 ? `-${at + 1}` : ""} --command ${shellWord(commandLine(command))}\`.`,
      ),
  ];
}
