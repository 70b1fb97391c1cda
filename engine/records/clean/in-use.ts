import { spawnSync } from "node:child_process";
import { readdirSync, readlinkSync } from "node:fs";
import { cannotAnswer, errorMessage } from "../../failure.ts";
import { bestEffort } from "../../system/files/write.ts";

function fromProc(): string[] {
  const paths: string[] = [];
  // A process may end, or be another user's, while it is looked at.
  for (const pid of readdirSync("/proc").filter((name) => /^\d+$/.test(name))) {
    bestEffort(() => {
      for (const link of ["cwd", ...readdirSync(`/proc/${pid}/fd`).map((fd) => `fd/${fd}`)])
        bestEffort(() => paths.push(readlinkSync(`/proc/${pid}/${link}`)));
    });
  }
  return paths;
}

function fromLsof(): string[] {
  const { stdout, error } = spawnSync("lsof", ["-nPw", "-Fn"], { encoding: "utf8", maxBuffer: Infinity });
  if (error)
    throw cannotAnswer("no-lsof", `Cannot tell which files are in use: ${errorMessage(error)}`, "Install lsof.");
  return stdout.match(/(?<=^n)\/.*/gm) ?? [];
}

/** Every file that a visible process has open or works in, and every folder above those. */
export function pathsInUse(): Set<string> {
  const used = new Set<string>();
  for (const path of process.platform === "linux" ? fromProc() : fromLsof())
    for (let end = path.length; end > 0; end = path.lastIndexOf("/", end - 1)) used.add(path.slice(0, end));
  return used;
}
