import { existsSync, lstatSync, mkdirSync, readdirSync, renameSync, rmSync, statSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { parse as parseJsonc } from "jsonc-parser";
import { parse as parseToml } from "smol-toml";
import { describe, expect, test } from "vitest";
import { sha256 } from "../../../engine/digest.ts";
import { ROLE_NAMES } from "../../../engine/team/roster/roles.ts";
import { savedBytecode } from "../../support/package.ts";
import { Project, repository, team } from "../../support/project.ts";
import { AWKWARD, shell, snapshot, useEngine, usePackageCopy } from "./support.ts";

const SKILL = ".claude/skills/teamwork";
const SETTINGS = ".claude/settings.local.json";
const MINE = `{
  // Mine.
  "hooks": { "Stop": [{ "hooks": [{ "type": "command", "command": "say done" }] }] },
  "mcpServers": {},
  "theme": "dark" // Easier at night.
}
`;
const MY_TOML = '# Mine.\nmodel = "m"\n\n[sandbox_workspace_write]\nwritable_roots = ["/data"] # Big files.\n';

const kept = ({ changes }) => changes.filter(({ action }) => action === "keep").map(({ key, path }) => key ?? path);

describe("install", () => {
  test("gives Claude Code a skill, a plugin and commands that run from an awkward folder", async () => {
    const project = await team({ name: AWKWARD });
    const task = await project.begin();

    await project.ok("install", "Claude");

    const { hooks, statusLine, permissions } = JSON.parse(project.read(SETTINGS));
    expect(Object.keys(hooks)).toEqual(expect.arrayContaining(["SessionStart", "PreToolUse", "Stop", "TeammateIdle"]));
    const { command } = hooks.Stop[0].hooks[0];
    expect(shell(project, command.replace("hook --host claude", "task list"))).toContain(task.id);
    expect(shell(project, statusLine.command.replace(/statusline$/, "whoami"))).toContain("ceo");
    expect(JSON.parse(project.read(".mcp.json")).mcpServers.teamwork).toEqual({
      command: join(project.root, SKILL, "bin/teamwork"),
      args: ["mcp"],
    });
    expect(task.worktree.startsWith(`${permissions.additionalDirectories[0]}/`)).toBe(true);
    expect(readdirSync(join(project.root, SKILL, "agents"))).toEqual(ROLE_NAMES.map((role) => `${role}.md`).sort());
    expect(JSON.parse(project.read(`${SKILL}/Receipt.json`)).files["SKILL.md"]).toBe(
      sha256(project.read(`${SKILL}/SKILL.md`)),
    );
    expect(project.git("status", "--porcelain", "-uall")).toBe("");
    expect((await project.ok("install", "claude")).changes).toEqual([]);

    expect(project.read(`${SKILL}/Receipt.json`)).not.toContain("Bytecode");
    expect(savedBytecode(project.root)).not.toEqual({});
    await project.ok("uninstall", "claude");
    expect(existsSync(join(project.root, SKILL))).toBe(false);
  });

  test.each([[[]], [["--user"]]])("with %j, uninstalling every host restores every byte", async (flags) => {
    const project = repository();
    const root = flags.length > 0 ? project.home : project.root;
    const opencode = flags.length > 0 ? ".config/opencode/opencode.jsonc" : "opencode.jsonc";
    const files = [flags.length > 0 ? ".claude/settings.json" : SETTINGS, ".gemini/settings.json", opencode];
    for (const path of files) project.write(join(root, path), MINE);
    project.write(join(root, ".codex/config.toml"), MY_TOML);
    const before = snapshot(project.folder);

    await project.ok("install", "codex", "--dry-run", ...flags);
    expect(snapshot(project.folder)).toEqual(before);
    for (const host of ["claude", "codex", "pi", "opencode", "gemini"]) await project.ok("install", host, ...flags);

    const [claude, gemini, open] = files.map((path) => parseJsonc(project.read(join(root, path))));
    expect(claude.hooks.Stop).toHaveLength(2);
    expect(gemini).toMatchObject({ theme: "dark", mcpServers: { teamwork: { args: ["mcp"] } } });
    expect(open.mcp.teamwork.type).toBe("local");
    const { sandbox_workspace_write: sandbox, mcp_servers } = parseToml(project.read(join(root, ".codex/config.toml")));
    expect(sandbox.writable_roots).toEqual([join(project.home, ".local/state/Teamwork"), "/data"]);
    expect(mcp_servers.teamwork.args).toEqual(["mcp"]);

    await project.ok("uninstall", "codex", ...flags);
    expect(project.read(join(root, ".codex/config.toml"))).toBe(MY_TOML);
    expect(existsSync(join(root, ".agents/skills/teamwork/SKILL.md"))).toBe(true);
    await project.ok("uninstall", ...flags);
    expect(snapshot(project.folder)).toEqual(before);
    expect(existsSync(join(root, ".agents"))).toBe(false);
    await project.exits(3, "uninstall", "codex", ...flags);
  });

  test("leaves a project's own list of servers, and keeps the rules that were asked for until it is uninstalled", async () => {
    const project = repository({ files: { ".mcp.json": '{"mcpServers": {}}\n' } });
    const exclude = project.read(".git/info/exclude");
    const rules = () => JSON.parse(project.read(SETTINGS)).permissions;

    expect((await project.run("install", "claude")).stdout).toContain("teamwork install claude --allow");
    expect(rules().allow).toBeUndefined();
    await project.ok("install", "claude", "--allow");
    await project.ok("install", "claude");

    expect(rules().allow).toEqual(
      expect.arrayContaining(["Bash(teamwork task add *)", "Bash(teamwork pulse --commit)"]),
    );
    expect(rules().allow.join()).not.toMatch(/selfcheck|review|verify \*|criteria add|answer|(next|pulse|teamwork) \*/);
    expect(JSON.parse(project.read(`${SKILL}/.mcp.json`)).mcpServers.teamwork.args).toEqual(["mcp"]);
    expect(project.git("status", "--porcelain")).toBe("");
    await project.ok("uninstall");
    expect([existsSync(join(project.root, SETTINGS)), project.read(".git/info/exclude")]).toEqual([false, exclude]);
    await project.exits(2, "install", "codex", "--allow");
  });

  test("leaves the user's own status line, edits and later settings", async () => {
    const project = new Project();
    project.write(SETTINGS, '{"statusLine": {"command": "mine"}}');
    usePackageCopy(project);
    expect((await project.ok("install", "claude")).changes.at(-1)).toMatchObject({ action: "skip", key: "statusLine" });
    await project.ok("refresh", "--check");
    const settings = JSON.parse(project.read(SETTINGS));
    settings.hooks.Stop[0].hooks[0].timeout = 5;
    project.write(SETTINGS, JSON.stringify({ ...settings, model: "opus" }));
    project.write(`${SKILL}/SKILL.md`, "My own.\n");

    await project.ok("install", "claude");
    const { copies } = await project.ok("uninstall", "claude");

    expect(kept(copies[0])).toEqual([join(project.root, SKILL, "SKILL.md"), "hooks.Stop"]);
    expect(snapshot(join(project.root, SKILL))).toEqual({ "SKILL.md": "My own.\n" });
    const { statusLine, hooks } = settings;
    expect(JSON.parse(project.read(SETTINGS))).toEqual({ statusLine, hooks: { Stop: hooks.Stop }, model: "opus" });
  });

  test("writes through a link, and keeps a private file private", async () => {
    const project = new Project();
    project.write("dotfiles.json", "{}", { mode: 0o600 });
    mkdirSync(join(project.root, ".gemini"));
    symlinkSync("../dotfiles.json", join(project.root, ".gemini/settings.json"));

    await project.ok("install", "gemini");

    expect(lstatSync(join(project.root, ".gemini/settings.json")).isSymbolicLink()).toBe(true);
    expect(statSync(join(project.root, "dotfiles.json")).mode & 0o777).toBe(0o600);
    expect(project.read("dotfiles.json")).toContain("AfterAgent");
  });

  test("writes nothing when a settings file is broken, or the host is unknown", async () => {
    const project = new Project();
    project.write(".codex/config.toml", 'model = "m"\noops\n');
    const before = snapshot(project.folder);

    expect((await project.exits(2, "install", "codex")).error.message).toContain("config.toml: line 2");
    expect((await project.exits(2, "install", "vim")).error.message).toContain("expected one of claude");
    expect(snapshot(project.folder)).toEqual(before);
  });

  test("does not follow a project's receipt out of the project", async () => {
    const project = new Project();
    project.write("../notes.txt", "Mine.");
    const files = { "../../../../notes.txt": sha256("Mine.") };
    const receipt = { source: "", user: false, hosts: ["claude"], files, entries: [] };
    project.write(`${SKILL}/Receipt.json`, JSON.stringify(receipt));

    expect((await project.exits(2, "uninstall")).error.code).toBe("bad-receipt");
    expect(project.read("../notes.txt")).toBe("Mine.");
  });
});

describe("refresh", () => {
  test("updates, restores and removes its own files, and no others", async () => {
    const project = new Project();
    const source = usePackageCopy(project);
    await project.exits(2, "refresh");
    await project.ok("install", "claude");
    await project.ok("refresh", "--check");
    for (const path of ["SKILL.md", "roles/ceo.md"]) project.write(join(source, path), "New.\n");
    rmSync(join(source, "roles/cfo.md"));
    rmSync(join(project.root, SKILL, "roles/coo.md"));
    for (const path of ["roles/ceo.md", "roles/intern.md"]) project.write(`${SKILL}/${path}`, "Mine.\n");
    const before = snapshot(project.root);
    useEngine(project, join(project.root, SKILL, "node_modules/teamwork"));

    await project.exits(1, "refresh", "--check");
    expect((await project.ok("refresh", "--dry-run")).drift).toBe(true);
    expect(snapshot(project.root)).toEqual(before);
    const { copies } = await project.ok("refresh");

    expect(kept(copies[0])).toEqual([join(project.root, SKILL, "roles/ceo.md")]);
    const files = snapshot(join(project.root, SKILL));
    expect(files).toMatchObject({ "SKILL.md": "New.\n", "roles/ceo.md": "Mine.\n", "roles/intern.md": "Mine.\n" });
    expect([files["roles/cfo.md"], files["roles/coo.md"]]).toEqual([undefined, expect.stringContaining("# COO")]);
  });

  test("mends the paths of a project that has moved", async () => {
    const project = new Project();
    usePackageCopy(project);
    await project.ok("install", "claude");
    renameSync(project.root, `${project.root}-2`);
    project.root += "-2";

    await project.ok("refresh");

    const [group, ...more] = JSON.parse(project.read(SETTINGS)).hooks.Stop;
    expect([group.hooks[0].command, more]).toEqual([expect.stringContaining("shop-2"), []]);
    await project.ok("uninstall");
    expect(readdirSync(project.root)).toEqual([]);
  });

  test("fast-forwards a clean checkout, leaves a dirty one, and can keep a mirror instead", async () => {
    const project = new Project();
    const upstream = usePackageCopy(project);
    const publish = (text) => project.commit({ "SKILL.md": text }, { cwd: upstream });
    project.git("init", "-q", "--initial-branch=trunk", { cwd: upstream });
    project.git("add", "-A", { cwd: upstream });
    project.git("commit", "-qm", "start", { cwd: upstream });
    project.git("clone", "-q", upstream, "checkout");
    useEngine(project, join(project.root, "checkout"));
    const refresh = (exit, ...flags) => project.exits(exit, "refresh", "--dest", "copy", ...flags);
    await refresh(0);
    publish("Two.\n");

    project.write("checkout/notes.txt", "Mine.");
    expect(await refresh(0)).toMatchObject({ drift: false, note: expect.stringContaining("uncommitted") });
    rmSync(join(project.root, "checkout/notes.txt"));
    await refresh(1, "--check");
    expect(project.read("checkout/SKILL.md")).not.toBe("Two.\n");
    await refresh(2, "--remote", "nowhere");
    await refresh(0, "--remote", "origin", "--branch", "trunk");
    expect(project.read("copy/SKILL.md")).toBe("Two.\n");

    publish("Three.\n");
    await refresh(2, "--mirror");
    await refresh(0, "--mirror", "--repo", upstream);
    expect([project.read("copy/SKILL.md"), project.read("checkout/SKILL.md")]).toEqual(["Three.\n", "Two.\n"]);
    publish("Four.\n");
    useEngine(project, join(project.root, "copy/node_modules/teamwork"));
    await refresh(0);
    expect(project.read("copy/SKILL.md")).toBe("Four.\n");
    expect((await project.exits(2, "refresh", "--dest", "checkout")).error.code).toBe("not-a-copy");
  });
});

test("each subagent is named for its role", async () => {
  const project = await team();
  const { skill } = await project.ok("install", "claude");
  expect(project.read(join(skill, "agents/reviewer.md"))).toMatch(/^name: reviewer$/m);
});
