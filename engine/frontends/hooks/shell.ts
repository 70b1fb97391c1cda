import { basename, resolve } from "node:path";
import parse from "shell-quote/parse.js";
import { asOneLine } from "./shell-lines.ts";

/** One program that a command line starts. */
export interface ShellCall {
  program: string;
  args: string[];
  cwd: string;
  /** The files that its output is redirected to. */
  outputs: string[];
}

const MOST_DEPTH = 5;
const SHELL = /^(ba|da|k|z)?sh$/;
const KEYWORD = /^(!|\{|if|then|elif|else|do|while|until|\w+=.*)$/s;

/** Programs that start another, each with those of its options that take a value. */
const WRAPPERS = new Map<string, string[]>([
  ["env", ["-u", "-C"]],
  ["sudo", ["-u", "-g"]],
  ["nice", ["-n"]],
  ["timeout", ["-s", "-k"]],
  ["xargs", ["-n", "-I", "-P", "-L", "-d"]],
  ...["command", "exec", "nohup", "time", "npx"].map((name): [string, string[]] => [name, []]),
]);

function unwrap(words: string[], start: string): { words: string[]; cwd: string } {
  let cwd = start;
  for (let at = 0; ; ) {
    while (KEYWORD.test(words[at] ?? "")) at++;
    const valued = WRAPPERS.get(basename(words[at] ?? ""));
    if (!valued) return { words: words.slice(at), cwd };
    for (at++; /^[-\d]/.test(words[at] ?? ""); at += valued.includes(words[at] ?? "") ? 2 : 1)
      if (words[at] === "-C") cwd = resolve(cwd, words[at + 1] ?? ".");
  }
}

/** Every program that a command line would start, as far as its text shows. An unknown variable stays as `$NAME`. */
export function callsIn(script: string, start: string, home: string, depth = 0): ShellCall[] {
  const calls: ShellCall[] = [];
  const outer: string[] = [];
  let here = start;
  let typed: string[] = [];
  let outputs: string[] = [];
  let redirect: string | undefined;

  const finish = (): void => {
    const { words, cwd } = unwrap(typed, here);
    const [path = "", ...args] = words;
    const program = basename(path);
    const flag = SHELL.test(program) ? args.findIndex((word) => /^-[a-z]*c[a-z]*$/.test(word)) : -1;
    const inner = program === "eval" ? args.join(" ") : flag >= 0 ? args[flag + 1] : undefined;
    if (inner !== undefined && depth < MOST_DEPTH) calls.push(...callsIn(inner, cwd, home, depth + 1));
    if (program === "cd" || program === "pushd") here = resolve(here, args.at(-1) ?? home);
    if (program !== "" || outputs.length > 0) calls.push({ program, args, cwd, outputs });
    [typed, outputs, redirect] = [[], [], undefined];
  };

  for (const entry of parse(asOneLine(script), (name) => ({ HOME: home, PWD: "." })[name] ?? `$${name}`)) {
    if (typeof entry === "string" || "pattern" in entry) {
      const word = (typeof entry === "string" ? entry : entry.pattern).replace(/^~(?=\/|$)/, () => home);
      if (redirect === undefined) typed.push(word);
      else if (redirect.includes(">")) outputs.push(word);
      redirect = undefined;
    } else if ("op" in entry && /[<>](?!\()/.test(entry.op)) redirect = entry.op;
    else if ("op" in entry) {
      finish();
      if (entry.op.endsWith("(")) outer.push(here);
      if (entry.op === ")") here = outer.pop() ?? here;
    }
  }
  finish();
  return calls;
}

/** Splits arguments as most programs do. `valued` matches the options whose value is the next word. */
export function splitOptions(args: readonly string[], valued?: RegExp): { options: string[]; operands: string[] } {
  const options: string[] = [];
  const operands: string[] = [];
  for (let at = 0; at < args.length; at++) {
    const word = args[at] as string;
    if (word === "--") return { options, operands: [...operands, ...args.slice(at + 1)] };
    (/^-./.test(word) ? options : operands).push(word);
    if (valued?.test(word)) at++;
  }
  return { options, operands };
}
