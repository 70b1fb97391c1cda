import { homedir } from "node:os";
import { join } from "node:path";
import { gitList } from "../system/git/git.ts";

/** What a box needs in order to commit as the user does. Helpers, headers and signing keys are not among it. */
const KEPT =
  /^(user\.(name|email)|(author|committer)\..*|core\.(autocrlf|eol|safecrlf|filemode|ignorecase|symlinks|precomposeunicode|whitespace|hookspath|sparsecheckout(cone)?|excludesfile|attributesfile)|(filter|merge|diff)\..*|init\.defaultbranch|submodule\..*\.active|remote\..*\.(url|fetch|promisor))$/;

/** The programs that git starts on a checkout's files. LFS and git-crypt run none of the project's code, and need the user's keys. */
const DRIVER = /^(filter\.(?!(lfs|git-crypt.*)\.).*\.(clean|smudge|process)|merge\..*\.driver)$/;

export interface GitConfig {
  /** For a box's home, and for its repository. */
  global: string;
  local: string;
  /** The files that those name. */
  readable: string[];
  drivers: [key: string, command: string][];
}

function configText(entries: readonly [string, string][]): string {
  const quoted = (text: string): string => `"${text.replace(/[\\"]/g, "\\$&").replaceAll("\n", "\\n")}"`;
  const sections = entries.map(([key, value]) => {
    const [, section, within, name] = /^([^.]+)(?:\.(.*))?\.([^.]+)$/s.exec(key) ?? [];
    return `[${section}${within === undefined ? "" : ` ${quoted(within)}`}]\n\t${name} = ${quoted(value)}\n`;
  });
  return sections.join("");
}

export async function gitConfigOf(root: string, env: NodeJS.ProcessEnv): Promise<GitConfig> {
  const listing = await gitList(root, ["config", "-z", "--list", "--show-scope"]);
  const all = listing.flatMap((entry, at) => {
    const [, key = "", value = "true"] = /^([^\n]*)(?:\n(.*))?$/s.exec(entry) ?? [];
    const scope = listing[at - 1];
    const isEngines = scope === "command" && key.startsWith("core.");
    return at % 2 === 0 || isEngines ? [] : { scope, key, value };
  });
  const kept = (wanted: (scope: string | undefined, key: string) => boolean): [string, string][] =>
    all
      .filter(({ scope, key }) => KEPT.test(key) && wanted(scope, key))
      .map(({ key, value }) => [key, key.endsWith(".url") ? value.replace(/(?<=^https?:\/\/)[^/]*@/, "") : value]);
  const defaults = join(env.XDG_CONFIG_HOME ?? join(homedir(), ".config"), "git");
  const files = Object.entries({ excludesfile: "ignore", attributesfile: "attributes" }).map(
    ([name, usual]): [string, string] => {
      const given = all.findLast(({ key }) => key === `core.${name}`)?.value ?? join(defaults, usual);
      return [`core.${name}`, given.replace(/^~(?=\/)/, homedir())];
    },
  );
  const format = all.find(({ key }) => key === "extensions.objectformat")?.value;
  const own: [string, string][] = [
    ["core.repositoryformatversion", format ? "1" : "0"],
    ...(format ? [["extensions.objectformat", format] as [string, string]] : []),
    ["gc.auto", "0"],
    ["maintenance.auto", "false"],
    ["commit.gpgsign", "false"],
  ];
  return {
    global: configText([...kept((scope, key) => scope === "global" || key.startsWith("user.")), ...files]),
    local: configText([...kept((scope) => scope !== "global" && scope !== "system"), ...files, ...own]),
    readable: files.map(([, path]) => path),
    drivers: [...new Map(all.filter(({ key }) => DRIVER.test(key)).map(({ key, value }) => [key, value]))],
  };
}
