import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { VARIABLES } from "../../ledger/postgres/keywords.ts";
import { readText } from "../../system/files/read.ts";
import type { ModelHost } from "../../team/models/state.ts";
import { ROLE_NAMES, ROLES } from "../../team/roster/roles.ts";
import { shellWord } from "../../text.ts";
import { usersFolder } from "../hosts/folders.ts";
import { type Setting, valueAt } from "./entry.ts";
import { json } from "./json-format.ts";
import { engineFolder, hostFolder, type InstallPlace, programOf } from "./place.ts";

interface InstallSite extends InstallPlace {
  source: string;
  skill: string;
  worktrees: string[];
  /** Whether the user wants the rules that spare prompts. */
  allow: boolean;
  /** The settings files that an earlier install made. */
  made: string[];
}

/** What connects one host to the skill: whole files, and entries in the user's settings. Paths are absolute. */
interface Wiring {
  files: [path: string, text: string][];
  entries: Setting[];
}

const asJson = (value: unknown): string => `${JSON.stringify(value, null, 2)}\n`;
const server = ({ skill }: InstallSite) => ({ command: programOf(skill), args: ["mcp"] });

/** `events` gives each event's matcher, or "" to match always. */
function hooks(file: string, { skill }: InstallSite, host: ModelHost, events: Record<string, string>): Setting[] {
  const mark = ` hook --host ${host}`;
  const handlers = [{ type: "command", command: shellWord(programOf(skill)) + mark }];
  return Object.entries(events).map(([event, matcher]) => ({
    file,
    keys: ["hooks", event],
    value: { ...(matcher && { matcher }), hooks: handlers },
    item: true,
    mark,
  }));
}

function allowed(file: string, keys: string[], { worktrees }: InstallSite): Setting[] {
  return worktrees.map((value) => ({ file, keys, value, item: true }));
}

/** For the hosts whose hooks are JavaScript: a line that loads the engine's own extension. */
function extension({ skill }: InstallSite, host: ModelHost): string {
  const path = join(engineFolder(skill), "templates", "hosts", `${host}.mjs`);
  return `export { default } from ${JSON.stringify(path)};\n`;
}

/** Claude Code loads a skill's folder as a plugin when it has a manifest, and puts its `bin/` on the PATH. */
function plugin({ source, skill }: InstallSite): Wiring["files"] {
  const read = (...parts: string[]): string => readFileSync(join(source, ...parts), "utf8");
  const { name, version, description, license } = JSON.parse(read("package.json"));
  const subagent = read("templates", "hosts", "Subagent.md");
  return [
    [join(skill, ".claude-plugin", "plugin.json"), asJson({ name, version, description, license, author: { name } })],
    ...ROLE_NAMES.map((role): [string, string] => [
      join(skill, "agents", `${role}.md`),
      subagent.replaceAll("{role}", role).replaceAll("{example}", ROLES[role].numbered ? `${role}-1` : role),
    ]),
  ];
}

function permissions(file: string, { source }: InstallSite): Setting[] {
  const rules: Record<string, string[]> = JSON.parse(
    readFileSync(join(source, "templates", "hosts", "Permissions.json"), "utf8"),
  );
  return Object.entries(rules).flatMap(([kind, list]) =>
    list.map((value) => ({ file, keys: ["permissions", kind], value, item: true })),
  );
}

function claude(site: InstallSite): Wiring {
  const folder = hostFolder(site, "claude");
  const file = join(folder, site.user ? "settings.json" : "settings.local.json");
  const tools = "Bash|Edit|Write|MultiEdit|NotebookEdit|mcp__.*teamwork__.*";
  const events = { SessionStart: "", PreToolUse: tools, PostToolUse: tools, Stop: "", SubagentStop: "" };
  const endings = { PostToolUseFailure: "Bash", SessionEnd: "" };
  const waiting = { Notification: "", PermissionRequest: "", TaskCompleted: "", TeammateIdle: "" };
  // A status line set here would hide one that the user has set more widely.
  const hidesOne = [folder, usersFolder("claude", site.env)]
    .map((each) => join(each, "settings.json"))
    .some((path) => path !== file && valueAt(json.parse(readText(path) ?? "", path), ["statusLine"]));
  // It is otherwise drawn only as the main conversation moves, and not as subagents do.
  const statusLine = { type: "command", command: `${shellWord(programOf(site.skill))} statusline`, refreshInterval: 5 };
  // A project's own list of servers is committed, and a running Claude Code rewrites the user's. Then the plugin has ours.
  const servers = join(site.root, ".mcp.json");
  const isTaken = site.user || (existsSync(servers) && !site.made.includes(servers));
  return {
    files: plugin(site),
    entries: [
      ...hooks(file, site, "claude", { ...events, ...endings, ...waiting }),
      ...(site.allow ? permissions(file, site) : []),
      ...allowed(file, ["permissions", "additionalDirectories"], site),
      ...(hidesOne ? [] : [{ file, keys: ["statusLine"], value: statusLine }]),
      {
        file: isTaken ? join(site.skill, ".mcp.json") : servers,
        keys: ["mcpServers", "teamwork"],
        value: server(site),
      },
    ],
  };
}

function codex(site: InstallSite): Wiring {
  const folder = hostFolder(site, "codex");
  const file = join(folder, "config.toml");
  const tools = "Bash|apply_patch|Edit|Write";
  const events = { SessionStart: "", PreToolUse: tools, PostToolUse: tools, Stop: "", SubagentStop: "" };
  // Codex hands a server only the variables that are named, and refuses unattended calls that are not approved.
  const access = {
    default_tools_approval_mode: "approve",
    env_vars: ["TEAMWORK_AGENT", "TEAMWORK_TEAM", "TEAMWORK_STORE", "XDG_STATE_HOME", ...Object.values(VARIABLES)],
  };
  return {
    files: [],
    entries: [
      ...hooks(join(folder, "hooks.json"), site, "codex", { ...events, PermissionRequest: "" }),
      { file, keys: ["mcp_servers", "teamwork"], value: { ...server(site), ...access } },
      ...allowed(file, ["sandbox_workspace_write", "writable_roots"], site),
    ],
  };
}

function pi(site: InstallSite): Wiring {
  const folder = hostFolder(site, "pi");
  const value = { ...server(site), exposure: "direct" };
  return {
    files: [[join(folder, "extensions", "teamwork.ts"), extension(site, "pi")]],
    entries: [{ file: join(folder, "mcp.json"), keys: ["mcpServers", "teamwork"], value }],
  };
}

function opencode(site: InstallSite): Wiring {
  const folder = hostFolder(site, "opencode");
  const plain = join(site.user ? folder : site.root, "opencode.json");
  const file = existsSync(`${plain}c`) ? `${plain}c` : plain;
  return {
    files: [[join(folder, "plugins", "teamwork.js"), extension(site, "opencode")]],
    entries: [
      { file, keys: ["mcp", "teamwork"], value: { type: "local", command: [programOf(site.skill), "mcp"] } },
      ...site.worktrees.map((each) => ({
        file,
        keys: ["permission", "external_directory", `${each}/**`],
        value: "allow",
      })),
    ],
  };
}

function gemini(site: InstallSite): Wiring {
  const file = join(hostFolder(site, "gemini"), "settings.json");
  const tools = "run_shell_command|write_file|replace";
  const events = { SessionStart: "", BeforeTool: tools, AfterTool: tools, AfterAgent: "", Notification: "" };
  return {
    files: [],
    entries: [
      ...hooks(file, site, "gemini", events),
      { file, keys: ["mcpServers", "teamwork"], value: server(site) },
      ...allowed(file, ["context", "includeDirectories"], site),
    ],
  };
}

export const WIRING: Record<ModelHost, (site: InstallSite) => Wiring> = { claude, codex, pi, opencode, gemini };
