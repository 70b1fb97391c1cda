// The demo's panel on the board: the latest commits on the base.
import { execFileSync } from "node:child_process";

const log = execFileSync("git", ["log", "-5", "--format=%h%x00%cI%x00%s", "main"], { encoding: "utf8" });
const items = log
  .trim()
  .split("\n")
  .map((line) => line.split("\0"))
  .map(([hash, at, text]) => ({ text, status: hash, at }));

console.log(JSON.stringify({ summary: "A project's own panel, from Panels in its settings.", items }));
