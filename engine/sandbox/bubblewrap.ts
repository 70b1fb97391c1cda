import { lstatSync, realpathSync, statSync, writeFileSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import { unlessMissing } from "../system/files/read.ts";
import { isInside } from "../system/git/locate.ts";
import type { Backend, BoxPlan } from "../system/process/box.ts";
import { findProgram } from "../system/process/programs.ts";

interface Mount {
  at: string;
  kind: "hidden" | "readable" | "writable" | "private";
  /** For a private one: the folder that is seen there. */
  from?: string;
}

const INSTALL = "Install bubblewrap 0.8 or later, as with `sudo apt install bubblewrap`.";
const APPARMOR =
  "Let bubblewrap make user namespaces: `sudo apt install apparmor-profiles && sudo cp /usr/share/apparmor/extra-profiles/bwrap-userns-restrict /etc/apparmor.d/ && sudo apparmor_parser -r /etc/apparmor.d/bwrap-userns-restrict`.";
const NAMESPACES =
  "Allow user namespaces: `sudo sysctl user.max_user_namespaces=15000` (on Debian also `kernel.unprivileged_userns_clone=1`).";

/** At the user's own path, so that it is the same for every run and tools that remember it need not rebuild. */
function homeIn({ home }: Pick<BoxPlan, "home">): string {
  return homedir() === "/" ? home : homedir();
}

/** Outermost first, less those that change nothing. Of two at one path, the later kind is mounted last. */
function mountsOf(plan: BoxPlan): Mount[] {
  const all: Mount[] = [
    { at: "/tmp", kind: "private", from: plan.tmp },
    { at: homeIn(plan), kind: "private", from: plan.home },
    ...(["hidden", "readable", "writable"] as const).flatMap((kind) => plan[kind].map((at) => ({ at, kind }))),
  ];
  const kept: Mount[] = [];
  for (const mount of all.sort((a, b) => a.at.length - b.at.length)) {
    const around = kept.findLast(({ at }) => isInside(at, mount.at));
    const isCovered = mount.kind === "hidden" && (around === undefined || (around.from && around.at === mount.at));
    if (mount.from || (around?.kind !== mount.kind && !isCovered)) kept.push(mount);
  }
  return kept;
}

function wordsFor({ at, kind, from }: Mount, { oftenEntered }: BoxPlan): string[] {
  if (from) return oftenEntered ? ["--perms", "700", "--tmpfs", at] : ["--bind", from, at];
  const found = unlessMissing(() => statSync(at));
  if (!found) return [];
  const isLink = lstatSync(at).isSymbolicLink();
  if (kind === "hidden") return isLink ? [] : found.isDirectory() ? ["--tmpfs", at] : ["--ro-bind", "/dev/null", at];
  // Node finds a program's modules from where its link leads.
  if (isLink) return ["--symlink", realpathSync.native(at), at];
  return [kind === "readable" ? "--ro-bind" : "--bind", at, at];
}

export function bubblewrap(env: NodeJS.ProcessEnv): Backend {
  return {
    name: "bubblewrap",
    ownLoopback: true,
    homeIn,

    async enter(plan) {
      const { cwd, gitDir, bin, openNetwork, owned } = plan;
      const mounts = mountsOf(plan).map((mount) => wordsFor(mount, plan));
      const emptied = mounts.flatMap(([how, at = ""]) => (how === "--tmpfs" ? at : []));
      const gitFile = join(bin, ".git");
      if (gitDir) writeFileSync(gitFile, `gitdir: ${gitDir}\n`);
      const words = [
        // bubblewrap answers SIGTERM by killing the whole box, which would leave its processes no time to end.
        ...(owned ? ["/bin/sh", "-c", 'trap "" TERM; exec "$@"', "sh"] : []),
        ...[findProgram("bwrap", env) ?? "bwrap", "--unshare-all", "--unshare-user", "--disable-userns"],
        ...["--die-with-parent", "--cap-drop", "ALL", "--dev", "/dev", "--proc", "/proc", "--tmpfs", "/var/tmp"],
        ...(openNetwork ? ["--share-net"] : []),
        ...(owned ? [] : ["--new-session"]),
        ...mounts.flat(),
        ...(gitDir ? ["--ro-bind", gitFile, join(cwd, ".git")] : []),
        // A write to a path that the box lacks then fails, and does not vanish with the box.
        ...[...emptied, "/"].flatMap((at) => ["--remount-ro", at]),
        ...["--chdir", cwd, "--"],
      ];
      return { words, env: { HOME: homeIn(plan), TMPDIR: "/tmp" } };
    },

    cure(output) {
      if (/not found|Unknown option/.test(output)) return INSTALL;
      if (/uid map|RTM_NEWADDR/.test(output)) return APPARMOR;
      return /namespace|not permitted/.test(output)
        ? NAMESPACES
        : "Look at what it names, in your PATH and your Sandbox.Read.";
    },
  };
}
