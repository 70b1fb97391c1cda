import { lstatSync, mkdirSync, symlinkSync, writeFileSync } from "node:fs";
import { homedir } from "node:os";
import { dirname, join, relative } from "node:path";
import { wrapCommandWithSandboxLinux } from "@anthropic-ai/sandbox-runtime/dist/sandbox/linux-sandbox-utils.js";
import { wrapCommandWithSandboxMacOS } from "@anthropic-ai/sandbox-runtime/dist/sandbox/macos-sandbox-utils.js";
import { listNames, realPath } from "../system/files/read.ts";
import { bestEffort } from "../system/files/write.ts";
import { isInside } from "../system/git/locate.ts";
import type { Backend, BoxPlan } from "../system/process/box.ts";
import { findProgram } from "../system/process/programs.ts";
import { shellWord } from "../text.ts";
import { outermost } from "./toolchains.ts";

/**
 * Anthropic's sandbox runtime: Seatbelt on macOS, and bubblewrap on Linux, where the tests run it. Only its two
 * stateless wrappers are used, since its manager brings a proxy of its own and a temporary folder that all boxes share.
 */

const DEVICES = ["stdout", "stderr", "null", "tty", "dtracehelper", "autofs_nowait", "fd"].map(
  (name) => `/dev/${name}`,
);

/** The runtime takes one command as text, so the words that follow an entry reach it through this variable. */
const PASS_WORDS = `TEAMWORK_BOXED=; for word; do TEAMWORK_BOXED="$TEAMWORK_BOXED '$(printf '%s.' "$word" | sed "s/'/'\\\\\\\\''/g; \\$s/\\.\\$/'/")"; done; export TEAMWORK_BOXED`;
const RUN_WORDS = 'eval "unset TEAMWORK_BOXED; exec $TEAMWORK_BOXED"';

/** Seatbelt cannot show a box another `.git`, so its `git` names the private repository wherever it would find that one. */
function gitShim(git: string, checkout: string, gitDir: string): string {
  return `#!/bin/sh
at=$(pwd -P) verb= last=
for word; do
  case $last in
    -C) at=$(cd "$at" && cd "$word" && pwd -P) || break ;;
    -c) ;;
    *) case $word in -*) ;; *) verb=$word; break ;; esac ;;
  esac
  last=$word
done
while [ -n "$at" ] && [ ! -e "$at/.git" ]; do at=\${at%/*}; done
case $verb in init | clone) at= ;; esac
[ "$at" = ${shellWord(checkout)} ] && [ -z "$GIT_DIR" ] && set -- --git-dir=${shellWord(gitDir)} --work-tree="$at" "$@"
exec ${shellWord(git)} "$@"
`;
}

/** Tools look for themselves under the home folder, which is another one here. A file that is there already stays. */
function linkIntoHome({ home, readable }: BoxPlan): void {
  for (const path of outermost(readable.filter((each) => isInside(homedir(), each) && !isInside(each, home)))) {
    const link = join(home, relative(homedir(), path));
    bestEffort(() => {
      mkdirSync(dirname(link), { recursive: true });
      symlinkSync(path, link);
    });
  }
}

export function srt(env: NodeJS.ProcessEnv, platform = process.platform): Backend {
  return {
    name: "sandbox-runtime",
    ownLoopback: platform !== "darwin",
    homeIn: ({ home }) => home,

    async enter(plan) {
      const { cwd, home, tmp, readable, hidden, gitDir, bin, openNetwork, owned } = plan;
      linkIntoHome(plan);
      if (gitDir)
        writeFileSync(join(bin, "git"), gitShim(findProgram("git", env) ?? "git", cwd, gitDir), { mode: 0o755 });
      const writable = [home, tmp, ...plan.writable];
      const unlisted = listNames("/")
        .map((name) => `/${name}`)
        .filter((path) => !readable.includes(path) && !["/dev", "/proc"].includes(path));
      // On Linux each is mounted, which fails on a link that the box sees already, such as a program on the PATH.
      const shown = readable.filter(
        (path) =>
          platform === "darwin" ||
          !lstatSync(path, { throwIfNoEntry: false })?.isSymbolicLink() ||
          !readable.some((outer) => isInside(outer, realPath(dirname(path)))),
      );
      const terms = {
        command: RUN_WORDS,
        binShell: "/bin/sh",
        needsNetworkRestriction: !openNetwork,
        readConfig: { denyOnly: [...unlisted, ...hidden], allowWithinDeny: [...shown, ...writable] },
        writeConfig: { allowOnly: [...DEVICES, ...writable], denyWithinAllow: gitDir ? [join(cwd, ".git")] : [] },
      };
      const line =
        platform === "darwin"
          ? wrapCommandWithSandboxMacOS({
              ...terms,
              allowLocalBinding: true,
              allowPty: true,
              allowUnixSockets: [dirname(bin), ...writable],
              // For file watchers, and for the programs that ask the system to check a certificate, as Go's do.
              allowMachLookup: ["com.apple.FSEvents"],
              enableWeakerNetworkIsolation: true,
            })
          : await wrapCommandWithSandboxLinux({
              ...terms,
              allowAllUnixSockets: true,
              bwrapPath: findProgram("bwrap", env),
              // Its search for files to protect looks in this process's folder, which no box can write.
              ripgrepConfig: { command: "true" },
            });
      const grace = owned && platform !== "darwin" ? 'trap "" TERM; ' : "";
      const script = `${grace}${PASS_WORDS}; cd ${shellWord(cwd)} && exec ${line}`;
      return { words: ["/bin/sh", "-c", script, "sh"], env: { HOME: home, TMPDIR: tmp, CLAUDE_CODE_TMPDIR: tmp } };
    },

    cure: () => "Start teamwork from a plain terminal: one sandbox cannot be started inside another.",
  };
}
