import { oneLine, shownWord } from "../../text.ts";
import type { CheckRun } from "../checks/run.ts";

/** How shells, `env`, make, Python, Cargo, rustup and Bundler say that a program is not there. */
const MISSING = [
  /([^\s:'‘]+)['’]?: (?:[Cc]ommand )?not found$/m,
  /^(?:\S*env|make(?:\[\d+\])?): ['‘]?([^\s:'’]+)['’]?: No such file or directory/m,
  /command not found: (\S+)/,
  /python[\d.]*: No module named (\S+)/,
  /Failed to spawn: `([^`]+)`/,
  /no such (?:sub)?command: `([^`]+)`/,
  /^error: '([^']+)' is not installed for the toolchain/m,
];

export function missingToolIn(output: string): string | undefined {
  return MISSING.map((form) => form.exec(output)?.[1]).find(Boolean);
}

/** What a person can do about a gate or a set-up that fails on the base. */
export function cureOf(run: CheckRun): string {
  const { gate, flaw, timedOut, boxed, tail = "" } = run;
  const change = gate
    ? `\`teamwork gates add ${shownWord(gate)} --command "<command>"\``
    : '`teamwork gates setup --replace "<step>"`';
  const tool = missingToolIn(tail);
  if (tool) {
    const hidden = boxed
      ? " If you have it, a sandbox cannot see it: name its folder in Sandbox.Read in Settings.json."
      : "";
    return `Install ${oneLine(tool, 100)} and put it on the PATH, or have the set-up install it: \`teamwork gates setup "<step>"\`.${hidden}`;
  }
  if (flaw === "changed-files") return `Commit what it writes, or give it a form that only checks: ${change}.`;
  if (timedOut)
    return `Raise RunTimeoutMinutes in Settings.json. If it waits for input or watches files, change it: ${change}.`;
  if (tail.includes("--allow "))
    return "Its sandbox refused it something, which Sandbox.Domains or Sandbox.Ports in Settings.json allows.";
  const apart = boxed
    ? " If it passes for you, it may need what a sandbox lacks: see Sandbox.Read and PassEnv in Settings.json."
    : "";
  return `\`teamwork trace ${run.run}\` has its output. Commit a fix, or correct the command: ${change}.${apart}`;
}
