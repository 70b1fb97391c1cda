import { mkdirSync } from "node:fs";
import { join } from "node:path";
import type { Adapter, HostEvent } from "../host.ts";
import { gitFolders, steeringFiles } from "../rights.ts";
import { amountAt, field, listAt, shown, textAt } from "./fields.ts";

const PROFILE = "teamwork";

/** A permission profile, unlike `workspace-write`, can leave the working folder read-only. */
function profile(writable: string[], readOnly: string[], network: boolean): string[] {
  // A folder can be opened to the sandbox only if it is there.
  for (const folder of writable) mkdirSync(folder, { recursive: true });
  const access = new Map([
    [":root", "read"],
    ...[":tmpdir", ":slash_tmp", ...writable].map((path) => [path, "write"] as const),
    ...[...readOnly, ...writable.flatMap(steeringFiles)].map((path) => [path, "read"] as const),
  ]);
  // A JSON string is also a TOML string.
  const entries = [...access].map(([path, right]) => `${JSON.stringify(path)}="${right}"`);
  const rules = `{filesystem={${entries.join(",")}},network={enabled=true,domains={},allow_local_binding=true}}`;
  // Switching the network off also forbids the socket calls behind Node's pipes, and so breaks `node --test`.
  // Behind a proxy that allows no domain, a command has those, a loopback of its own, and no way out.
  return ["-c", `permissions.${PROFILE}=${rules}`, network ? "--disable" : "--enable", "network_proxy"];
}

function readItem(item: unknown): HostEvent[] {
  switch (field(item, "type")) {
    case "agent_message":
      return shown("said", textAt(item, "text"));
    case "command_execution":
      return shown("printed", textAt(item, "aggregated_output"));
    case "file_change":
      return listAt(item, "changes").flatMap((change) => shown("noted", `edit ${textAt(change, "path")}`));
    default:
      return shown("noted", textAt(item, "message") ?? textAt(item, "tool"));
  }
}

export const codex: Adapter = {
  name: "codex",
  title: "Codex",
  program: "codex",
  sandboxed: true,

  launch(spec) {
    const writable = [...spec.writable, ...gitFolders(spec), ...(spec.mayEdit ? [spec.cwd] : [])];
    const readOnly = [spec.mayEdit ? join(spec.cwd, ".git") : spec.cwd];
    return {
      args: [
        ...["exec", "--json", "--ephemeral", `--cd=${spec.cwd}`],
        ...[...profile(writable, readOnly, false), "-c", `default_permissions="${PROFILE}"`],
        ...["-c", "approval_policy=never", "-c", "web_search=disabled"],
        // A login shell would reset the PATH, and lose `teamwork`.
        ...["-c", "allow_login_shell=false"],
        ...(spec.model ? [`--model=${spec.model}`] : []),
        "-",
      ],
    };
  },

  confine: ({ cwd, frozen, writable, network }) => [
    ...["sandbox", `--permission-profile=${PROFILE}`, `--cd=${cwd}`],
    ...profile([cwd, ...writable], [frozen ? cwd : join(cwd, ".git")], network),
    "--",
  ],

  readEvent(json) {
    switch (field(json, "type")) {
      case "item.started":
        return shown("ran", textAt(json, "item.command"));
      case "item.completed":
        return readItem(field(json, "item"));
      case "error":
        return [{ type: "retrying", message: textAt(json, "message") ?? "" }];
      case "turn.failed":
        return [{ type: "failed", message: textAt(json, "error.message") ?? "The turn failed." }];
      case "turn.completed": {
        const [inputTokens, outputTokens] = ["input", "output"].map((way) => amountAt(json, `usage.${way}_tokens`));
        return [{ type: "totalled", inputTokens, outputTokens }, { type: "finished" }];
      }
      default:
        return [];
    }
  },
};
