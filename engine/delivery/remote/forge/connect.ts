import type { RemoteSettings } from "../../../team/settings.ts";
import { addressOf } from "./address.ts";
import type { Forge } from "./forge.ts";
import { gitea } from "./gitea.ts";
import { github } from "./github.ts";
import { gitlab } from "./gitlab.ts";

const ADAPTERS = { github, gitlab, gitea };

/** The adapter for a remote's host. Nothing is sent until it is asked something. */
export function connect(remote: string, settings: RemoteSettings, env: NodeJS.ProcessEnv): Forge {
  const address = addressOf(remote, settings, env);
  return ADAPTERS[address.kind](address);
}
