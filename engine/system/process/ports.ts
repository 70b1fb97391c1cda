import { existsSync, readFileSync, readlinkSync } from "node:fs";
import { listNames, realPath } from "../files/read.ts";
import { isInside } from "../git/locate.ts";

const TABLES = ["/proc/net/tcp", "/proc/net/tcp6"];

export function canWatchPorts(): boolean {
  return existsSync("/proc/net/tcp");
}

/** A process may end, or be another user's, at any step. */
function orNothing(read: () => string): string {
  try {
    return read();
  } catch {
    return "";
  }
}

/** As a process's descriptors name them. State 0A is LISTEN, and the inode is the sixth column after it. */
function listeningSockets(): string[] {
  const rows = TABLES.map((table) => orNothing(() => readFileSync(table, "latin1"))).join("");
  return [...rows.matchAll(/:0000 0A +(?:\S+ +){5}(\d+)/g)].map(([, inode]) => `socket:[${inode}]`);
}

function socketsHeldIn(folder: string): string[] {
  const link = (path: string): string => orNothing(() => readlinkSync(`/proc/${path}`));
  return listNames("/proc")
    .filter((pid) => /^\d+$/.test(pid) && isInside(folder, link(`${pid}/cwd`)))
    .flatMap((pid) =>
      orNothing(() => listNames(`/proc/${pid}/fd`).join())
        .split(",")
        .map((fd) => link(`${pid}/fd/${fd}`)),
    );
}

/** Gives a test of whether a process that works in the folder has opened a TCP port since the last time that it was asked. */
export function portWatcher(folder: string): () => boolean {
  const real = realPath(folder);
  const known = new Set<string>();
  return () => {
    const opened = listeningSockets().filter((socket) => !known.has(socket));
    for (const socket of opened) known.add(socket);
    return opened.length > 0 && socketsHeldIn(real).some((socket) => opened.includes(socket));
  };
}
