import { chmodSync } from "node:fs";
import { delimiter, join } from "node:path";
import { replaceFile } from "../../system/files/write.ts";
import { shellWord } from "../../text.ts";
import type { Host, LaneSpec } from "./host.ts";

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
