import { fieldsOf, mayBeSlow, shapeOf } from "../../commands/core/signature.ts";
import { ROLE_NAMES } from "../../team/roster/roles.ts";
import { flagOf, lines } from "../../text.ts";
import { allCommands, NOUNS } from "../catalog.ts";
import { GLOBAL_FLAGS, WAIT_FLAG } from "./usage.ts";

const nameOf = ([flags]: readonly string[]): string => flags?.split(" ")[0] ?? "";
const GLOBALS = GLOBAL_FLAGS.map(nameOf);
const VALUED = GLOBAL_FLAGS.filter(([flags]) => flags.includes("<")).map(nameOf);

/**
 * What to offer, by a pattern over `<bare words so far>:<previous word>`; the first that matches wins. Every shell
 * gets the same table, so completing starts no process.
 */
async function offers(): Promise<[pattern: string, words: string[]][]> {
  const commands = (await allCommands()).toSorted((a, b) => b.name.length - a.name.length);
  const verbsOf = (noun: string): string[] =>
    commands.flatMap(({ name }) => (name.startsWith(`${noun} `) ? name.slice(noun.length + 1) : []));
  const own = commands.flatMap((command): [string, string[]][] => {
    const fields = fieldsOf(shapeOf(command));
    const flags = [...fields.map(({ key }) => flagOf(key)), ...(mayBeSlow(command) ? [nameOf(WAIT_FLAG)] : [])];
    const first = fields.find(({ key }) => key === command.args?.[0]);
    const words = [...verbsOf(command.name), ...(first?.choices ?? (first?.key === "role" ? ROLE_NAMES : []))];
    return [
      ...fields.flatMap(({ key, choices }): [string, string[]][] =>
        choices ? [[`${command.name} *:${flagOf(key)}`, choices]] : [],
      ),
      [`${command.name} *`, [...words, ...flags, ...GLOBALS, "--help"]],
    ];
  });
  const groups = [...NOUNS.keys()].filter((noun) => !commands.some(({ name }) => name === noun));
  return [
    ...own,
    ...groups.map((noun): [string, string[]] => [`${noun} :*`, verbsOf(noun)]),
    [":*", [...NOUNS.keys(), ...GLOBALS, "--help", "--version"]],
  ];
}

/** For bash and zsh alike: sets `offered` from the words before the cursor. */
function posixOffers(table: [string, string[]][]): string {
  return lines(
    "_teamwork_offers() {",
    '  local word bare="" previous=""',
    '  for word in "$@"; do',
    `    case "$previous" in ${VALUED.join("|")}) ;; *) case "$word" in -*) ;; *) bare="$bare$word " ;; esac ;; esac`,
    '    previous="$word"',
    "  done",
    '  case "$bare:$previous" in',
    table.map(([pattern, words]) => `    ${pattern.replaceAll(" ", "\\ ")}) offered="${words.join(" ")}" ;;`),
    "  esac",
    "}",
  );
}

const SCRIPTS = {
  bash: (table) =>
    lines(
      posixOffers(table),
      "_teamwork() {",
      '  local offered=""',
      `  _teamwork_offers "\${COMP_WORDS[@]:1:COMP_CWORD-1}"`,
      `  COMPREPLY=($(compgen -W "$offered" -- "\${COMP_WORDS[COMP_CWORD]}"))`,
      "}",
      "complete -o default -F _teamwork teamwork",
    ),
  zsh: (table) =>
    lines(
      "#compdef teamwork",
      posixOffers(table),
      "_teamwork() {",
      '  local offered=""',
      `  _teamwork_offers "\${(@)words[2,CURRENT-1]}"`,
      `  compadd -- \${=offered} || _files`,
      "}",
      `if [[ $funcstack[1] == _teamwork ]]; then _teamwork "$@"; else compdef _teamwork teamwork; fi`,
    ),
  fish: (table) =>
    lines(
      "function __teamwork_offers",
      "  set -l bare ''",
      "  set -l previous ''",
      "  for word in (commandline -opc)[2..]",
      `    contains -- $previous ${VALUED.join(" ")}; or string match -q -- '-*' $word; or set bare "$bare$word "`,
      "    set previous $word",
      "  end",
      '  switch "$bare:$previous"',
      table.map(([pattern, words]) => `    case '${pattern}'\n      printf '%s\\n' ${words.join(" ")}`),
      "  end",
      "end",
      "complete -c teamwork -f -a '(__teamwork_offers)'",
      "complete -c teamwork -F -n '__fish_prev_arg_in --from --file --report --artifact --project; or __fish_seen_subcommand_from import'",
    ),
} satisfies Record<string, (table: [string, string[]][]) => string>;

export async function completionScript(shell: keyof typeof SCRIPTS): Promise<string> {
  return SCRIPTS[shell](await offers());
}
