import { basename, relative, resolve } from "node:path";
import { badInput } from "../../failure.ts";
import { LIMITS } from "../../limits.ts";
import { readGiven } from "../../project/given-files.ts";
import type { Session } from "../../project/session.ts";
import { hideHome } from "../../system/files/home.ts";
import { tryGit } from "../../system/git/git.ts";
import { isInside } from "../../system/git/locate.ts";
import type { Check } from "../../team/checks/run.ts";

/** A command with the file that it brings. The file keeps its place in the caller's checkout, or else goes at the top. */
export async function checkWithScript(
  { caller, team, base }: Session,
  command: string,
  file: string | undefined,
): Promise<Check> {
  if (file === undefined) return { command };
  const checkout = caller.box?.checkout ?? team.project.checkout;
  const full = resolve(caller.cwd, file);
  const isOwn = isInside(checkout, full) && !/^\.(git|pi)\//.test(relative(checkout, full));
  const path = isOwn ? relative(checkout, full) : basename(full);
  if (file === "-" || (await tryGit(team.project.root, ["cat-file", "-e", `refs/heads/${base.name}:${path}`])).ok)
    throw badInput(
      `--script needs a file of your own, under a name that ${base.name} does not have.`,
      "Rename it, or leave out --script to run the project's own file.",
    );
  const contents = hideHome(readGiven(caller, file, LIMITS.command).replaceAll("\r\n", "\n"));
  const asPlaced = (text: string, name: string): string =>
    name === path || name === `./${path}` ? text : text.replaceAll(name, () => `./${path}`);
  return {
    command: [full, ...(file.includes("/") ? [file] : [])].reduce(asPlaced, command),
    script: { path, contents },
  };
}
