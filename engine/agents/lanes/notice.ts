import { join } from "node:path";
import { bestEffort, replaceFile } from "../../system/files/write.ts";
import { shellWord } from "../../text.ts";

/**
 * No host takes a second prompt during an unattended run, but each runs commands with `bash -c`, which first reads the
 * script that `BASH_ENV` names. That prints the lane's notice, if it has one. A script of the project's, or the lane's
 * command's own shells, never see it.
 */
export function noticeVariables(scratch: string, { BASH_ENV: theirs }: NodeJS.ProcessEnv): NodeJS.ProcessEnv {
  const [script, notice] = [join(scratch, "Notice.sh"), shellWord(noticeFile(scratch))];
  replaceFile(
    script,
    `if [ -n "\${BASH_EXECUTION_STRING-}" ]; then
  ${theirs ? `BASH_ENV=${shellWord(theirs)}` : "unset BASH_ENV"}
  if [ -s ${notice} ]; then cat ${notice} >&2; fi
fi
${theirs ? `if [ -r ${shellWord(theirs)} ]; then . ${shellWord(theirs)}; fi` : ""}
`,
  );
  // Bash expands the value. And a first shell whose input is a socket, as Node's pipes are, takes itself for sshd's and skips it.
  return { BASH_ENV: script.replace(/[$`\\]/g, "\\$&"), SHLVL: "2" };
}

function noticeFile(scratch: string): string {
  return join(scratch, "Notice");
}

export function postNotice(scratch: string, text: string): void {
  bestEffort(() => replaceFile(noticeFile(scratch), text));
}
