import { delimiter } from "node:path";
import { REPOSITORY_VARIABLES } from "../../system/git/git.ts";
import { HOST_VARIABLES } from "../../system/process/under-host.ts";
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
