import { chmodSync } from "node:fs";
import { delimiter, join } from "node:path";
import { replaceFile } from "../../system/files/write.ts";
import { REPOSITORY_VARIABLES } from "../../system/git/git.ts";
import { HOST_VARIABLES } from "../../system/process/under-host.ts";
import { shellWord } from "../../text.ts";
import type { Host, LaneSpec } from "./host.ts";

/** What a host, or a lane, tells its commands about its own session. Settings and logins are not among them. */
const PARENT_SESSION = new RegExp(
  `^(${[
    ...HOST_VARIABLES,
    "(AI_)?AGENT",
    "CLAUDE_(PID|PROJECT_DIR|CODE_(SESSION_ID|ENTRYPOINT))",
    "CODEX_(SESSION_ID|VERSION|CI|SANDBOX.*)",
    "PI_(SESSION_ID|SESSION_FILE|PROVIDER|MODEL)",
    "OPENCODE_PID",
    "TEAMWORK_(AGENT|TASK|WORK|JOB|SOCKET)",
  ].join("|")})$`,
);

export function laneEnvironment(host: Host, spec: LaneSpec): NodeJS.ProcessEnv {
  if (spec.box) return { ...spec.box.env, ...spec.env };
  const inherited = Object.entries(host.env).filter(
    ([name]) => !PARENT_SESSION.test(name) && !REPOSITORY_VARIABLES.test(name),
  );
  const env = { ...Object.fromEntries(inherited), ...spec.env };
  return { ...env, PWD: spec.cwd, PATH: [spec.binFolder, env.PATH].filter(Boolean).join(delimiter) };
}

const REFUSAL = "A lane shares the login of its user, and so may not log in or out.";

/**
 * A logout has the provider revoke the tokens, which are the user's too. So a box finds its host behind a script that
 * refuses one. That stops a slip, and not a lane that is set on it. Gives the PATH.
 */
export function guardLogout({ program, path }: Host, { scratch }: LaneSpec, PATH = ""): string {
  const folder = join(scratch, "Bin");
  const script = `#!/bin/sh
for word; do
  case $word in login | logout | /login | /logout) echo ${shellWord(REFUSAL)} >&2; exit 1 ;; esac
done
exec ${shellWord(path)} "$@"
`;
  replaceFile(join(folder, program), script);
  chmodSync(join(folder, program), 0o755);
  return folder + delimiter + PATH;
}
