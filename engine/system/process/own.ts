import { type ChildProcess, type SpawnOptions, spawn } from "node:child_process";
import { randomBytes } from "node:crypto";
import { constants } from "node:os";
import { engineEntry } from "../package.ts";

const GRACE_SECONDS = 3;
const DRAIN_MS = 2000;

/** Hosts start commands in sessions of their own, so those are found by a variable that they all inherit. */
const LIST_MARKED =
  process.platform === "linux"
    ? 'grep -lsF "$1=" /proc/[0-9]*/environ | cut -d/ -f3'
    : `ps axeww -o pid= -o command= | awk -v name="$1" 'index($0, name "=") { print $1 }'`;

/** Each live process, with its parent and its group. */
const LIST_ALL =
  process.platform === "linux"
    ? `cat /proc/[0-9]*/stat | awk '{ id = $1; sub(/.*\\) /, ""); if ($1 != "Z") print id, $2, $3 }'`
    : `ps ax -o pid= -o ppid= -o pgid= -o stat= | awk '$4 !~ /^Z/ { print $1, $2, $3 }'`;

/**
 * The processes that are given, their descendants and the rest of their groups; also each group, negated, so that it is
 * signalled at once. The variable alone would not do: macOS hides it for its own shells, and a process may overwrite it.
 */
const WITH_KIN = `awk -v given="$*" 'BEGIN { for (n = split(given, ids); n; n--) found[ids[n]] }
{ parent[$1] = $2; group[$1] = $3 }
END {
  do {
    more = 0
    for (id in parent) {
      if (id in done || !(id in found || parent[id] in done || group[id] in groups || group[id] in found)) continue
      if (!(group[id] in groups)) print "-" group[id]
      done[id]; groups[group[id]]; more = 1; print id
    }
  } while (more)
}'`;

/** Reads the process group, then waits for its input to close, which it does however the engine ends. */
const SCRIPT = `
marked() { [ -z "$1" ] || ${LIST_MARKED}; }
kin() { ${LIST_ALL} | ${WITH_KIN}; }
signal() {
  strays=$(marked "$1")
  [ -n "$strays$known" ] || kill -s 0 -- "-$group" || return
  known=$(kin $group $known $strays)
  [ -n "$known" ] || return
  kill -s "$2" -- "-$group"
  for each in $known; do case $each in "-$group") ;; -*) kill -s "$2" -- "$each" ;; esac; done; :
}
read group; read _
signal "$1" TERM || exit 0
sleep ${GRACE_SECONDS} & grace=$!
while kill -0 $grace; do
  signal "$1" 0 || { kill $grace; wait; exit 0; }
  sleep 0.05
done
signal "$1" KILL && signal "$1" KILL
`;

export interface OwnedProcess {
  child: ChildProcess;
  /** As a shell would report it. It comes once the whole tree has ended and its output is closed. */
  exit: Promise<number>;
  /** SIGTERM, and SIGKILL for those that stay. */
  endTree(): void;
}

/**
 * Starts a program beside a watcher, which ends its group and its descendants when it exits, or when this process
 * does, however that comes about. `withDaemons` also ends those that have left both, at the cost of a search.
 */
export function startOwned(
  words: readonly string[],
  options: SpawnOptions,
  { withDaemons = false } = {},
): OwnedProcess {
  // The name is what differs, so a lane that itself starts lanes keeps its mark on them.
  const mark = withDaemons ? `LANE_${randomBytes(8).toString("hex").toUpperCase()}` : "";
  const watcher = spawn("/bin/sh", ["-c", SCRIPT, "teamwork-watcher", mark], {
    cwd: "/",
    env: { PATH: ["/usr/bin", "/bin", process.env.PATH].join(":") },
    detached: true,
    stdio: ["pipe", "ignore", "ignore"],
  });
  const watched = new Promise((resolve) => watcher.on("error", resolve).on("exit", resolve));
  const endTree = (): void => void watcher.stdin.end();
  const env = { ...options.env, ...(mark && { [mark]: "1" }) };
  const child = spawn(words[0] ?? "", words.slice(1), { ...options, env, detached: true });
  watcher.stdin.on("error", () => {}).write(`${child.pid ?? ""}\n`);
  const closed = new Promise((resolve) => child.on("close", resolve));
  const exit = new Promise<number>((resolve, reject) => {
    child
      .on("error", reject)
      .on("exit", (code, signal) => resolve(code ?? 128 + (signal ? constants.signals[signal] : 0)));
  }).finally(async () => {
    endTree();
    await watched;
    // A process that escaped could hold the pipes open for ever.
    const timer = setTimeout(() => child.stdio.map((stream) => stream?.destroy()), DRAIN_MS);
    await closed;
    clearTimeout(timer);
  });
  return { child, exit, endTree };
}

/** Starts this same engine so that it outlives this process. `alive.ts` tells others whether it lives. */
export function startDetached(
  args: readonly string[],
  options: SpawnOptions,
): { child: ChildProcess; hasEnded(): boolean } {
  const child = spawn(process.execPath, [engineEntry(), ...args], { stdio: "ignore", ...options, detached: true });
  child.on("error", () => {}).unref();
  return { child, hasEnded: () => child.exitCode !== null || child.signalCode !== null };
}
