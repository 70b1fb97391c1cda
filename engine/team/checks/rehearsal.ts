import { actsOfProgram, kindNamed, programIn } from "../gates/tools.ts";
import type { Script } from "./run.ts";

/**
 * A linter may rightly pass on nothing, so an empty folder cannot judge a gate. A rehearsal runs a command with a
 * stand-in for each of its programs, which fail and then succeed. A command that passes every time hides its failure.
 */

/** These only pass text and exit codes on, so they stay real. */
const PLUMBING =
  /^((ba|da|z)?sh|env|xargs|timeout|nice|nohup|time|cat|head|tail|sort|uniq|wc|cut|tr|sed|true|false|echo|printf)$/;
const FILTER = /\|\s*([ef]?grep|awk)\b/g;
const COMMAND_START = String.raw`((?:^|[;&|(\x60!\n]|\b(?:if|then|do|else|while|until) )\s*)`;

/** Nothing is waited for or looked up. A loop that would wait for ever counts as a failure. */
const PRELUDE = `cd() { :; }
test() { : > Called; return $STAND_IN_TEST; }
sleep() { slept=$((slept + 1)); [ $slept -lt 100 ] || exit 1; }
`;

const STAND_IN = `#!/bin/sh
case $0 in */tee) exec cat ;; esac
: > Called
echo stand-in
exit $STAND_IN_EXIT
`;

interface Rehearsal {
  /** Passes only if the command never failed. */
  command: string;
  files: Script[];
  /** Each is a link to the first file. */
  standIns: string[];
}

export function mayHideFailure(command: string): boolean {
  return /[|;\n]|(?<![&>])&(?!&)/.test(command);
}

function isKnownCheck(statement: string): boolean {
  const words = programIn(statement.trim().split(/\s+/));
  const [, script] = /^(?:npm|pnpm|yarn|bun|make|just|task)(?: run)? (\S+)/.exec(words.join(" ")) ?? [];
  return kindNamed(script ?? "") !== undefined || actsOfProgram(words).some(({ does }) => does === "check");
}

/** As `npm run lint; npm test` does. A script that looks at exit codes, or has conditions, is taken to know what it does. */
function dropsEarlierResult(command: string): boolean {
  const bare = command.replace(/\\\n|(?<=&&|\|)\s*\n/g, " ").replace(/"[^"]*"|'[^']*'|(^|\s)#.*/g, " ");
  if (/\$\?|errexit|\bset -\w*e|\b(exit|if|for|while|until|case)\b|<<|[({`]/.test(command)) return false;
  const statements = bare.split(/[;\n]/).filter((each) => each.trim() !== "");
  // One that writes a file is most likely judged by what follows.
  return statements.slice(0, -1).some((each) => !/[|>]|&\s*$/.test(each) && each.split("&&").some(isKnownCheck));
}

/**
 * What stand-ins cannot show, since they all fail together: a list or a loop that keeps only its last result, and an
 * empty program as the way out.
 */
export function hidesSomeFailure(command: string): boolean {
  const [, body] = /\bfor \w+ in [^;\n]*[;\n]\s*do\b(.*)\bdone\s*$/s.exec(command) ?? [];
  const isLooseLoop =
    body !== undefined && !/\|\||\b(exit|if|return|break)\b/.test(body) && !/\bset -\w*e|errexit/.test(command);
  return (
    isLooseLoop ||
    dropsEarlierResult(command) ||
    /\|\|\s*(node|python[\d.]*|perl|ruby) -[ecp] (?!.*(exit|throw|raise|assert|die|require|import))[^&|;]*$/.test(
      command,
    )
  );
}

/** Its programs by their bare names, and its output in the folder of the rehearsal. */
function withStandIns(command: string): string {
  const written = command.matchAll(/(?<![=>-])>>? ?(?![&>=]|\/dev\/null)((?:"[^"\n]*"|'[^'\n]*'|[^\s;&|()"'])+)/g);
  const isWord = (target: string): RegExp =>
    new RegExp(`(?<=[\\s<>])${target.replace(/\W/g, "\\$&")}(?![^\\s;&|)])`, "g");
  return [...new Set([...written].map(([, target = ""]) => target))]
    .reduce((text, target, at) => text.replace(isWord(target), `Written${at}`), command)
    .replace(new RegExp(String.raw`${COMMAND_START}(?:[\w.~-]*/)+(?=[\w.+-]+(?:\s|$))`, "g"), "$1")
    .replace(new RegExp(String.raw`${COMMAND_START}\[ `, "g"), "$1test ");
}

/** The whole command and, since an early failure would cover for it, what follows its last `&&`. */
export function rehearsalsOf(command: string): Rehearsal[] {
  const last = command.split("&&").at(-1) ?? "";
  return [...new Set([command, ...(mayHideFailure(last) ? [last] : [])])].map(withStandIns).map((text) => {
    const programs = [...new Set(text.match(/\w[\w.+-]{0,99}/g))].filter((word) => !PLUMBING.test(word));
    const filters = [...text.matchAll(FILTER)].map(([, name]) => name);
    // A filter stays real while the programs before it fail, and then finds what it looks for.
    const folderOf = (program: string): string => (filters.includes(program) ? "Filters" : "Programs");
    const tries = ["Programs", "Programs:$PWD/Filters"].flatMap((folders, at) =>
      [0, 1].map(
        (test) => `PATH="$PWD/${folders}:$PATH" STAND_IN_EXIT=${1 - at} STAND_IN_TEST=${test} /bin/sh Rehearsed.sh`,
      ),
    );
    return {
      // One that only writes or waits has no failure to hide.
      command: [...tries, ...(/\s\d?>|\bsleep\b/.test(text) ? ["test -e Called"] : [])].join(" && "),
      files: [
        { path: "StandIn", contents: STAND_IN },
        { path: "Rehearsed.sh", contents: `${PRELUDE}${text}\n` },
      ],
      standIns: programs.map((program) => `${folderOf(program)}/${program}`),
    };
  });
}
