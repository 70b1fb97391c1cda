import { spawn } from "node:child_process";
import { randomBytes } from "node:crypto";

const GRACE_SECONDS = 3;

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
 * The processes that are given, their descendants, and the rest of their groups. The variable can be hidden: macOS
 * withholds the environment of its own shells, and a process that sets its title overwrites it.
 */
const WITH_KIN = `awk -v given="$*" 'BEGIN { for (n = split(given, ids); n; n--) found[ids[n]] }
{ parent[$1] = $2; group[$1] = $3 }
END {
  do {
    more = 0
    for (id in parent) {
      if (id in done || !(id in found || parent[id] in done || group[id] in groups || group[id] in found)) continue
      done[id]; groups[group[id]]; more = 1; print id
    }
  } while (more)
}'`;

/** Reads the lane's process group, then waits for its input to close, which it does however the engine ends. */
const SCRIPT = `
marked() { ${LIST_MARKED}; }
kin() { ${LIST_ALL} | ${WITH_KIN}; }
signal() {
  known=$(kin $group $known $(marked "$1"))
  [ -n "$known" ] && { kill -s "$2" $known; :; }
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

/** A process beside a lane that ends all of the lane's processes: SIGTERM, and SIGKILL for those that stay. */
export interface Keeper {
  /** To add to the lane's environment. */
  mark: Record<string, string>;
  keep(group: number): void;
  endAll(): void;
  ended: Promise<void>;
}

export function startKeeper(): Keeper {
  // The name is what differs, so a lane that itself starts lanes keeps its mark on them.
  const name = `LANE_${randomBytes(8).toString("hex").toUpperCase()}`;
  const child = spawn("/bin/sh", ["-c", SCRIPT, "teamwork-keeper", name], {
    cwd: "/",
    env: { PATH: ["/usr/bin", "/bin", process.env.PATH].join(":") },
    detached: true,
    stdio: ["pipe", "ignore", "ignore"],
  });
  child.stdin.on("error", () => {});
  return {
    mark: { [name]: "1" },
    keep: (group) => child.stdin.write(`${group}\n`),
    endAll: () => child.stdin.end(),
    ended: new Promise((resolve) => child.on("error", () => resolve()).on("exit", () => resolve())),
  };
}
