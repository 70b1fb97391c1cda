import { existsSync, mkdirSync, readdirSync, symlinkSync } from "node:fs";
import { delimiter, join } from "node:path";
import { describe, expect, test } from "vitest";
import { Project, REPOSITORY, team } from "../support/project.ts";
import { BACKENDS, boxedTask, expectSeen, inBoxes } from "./boxed.ts";

const DECOY = "decoy-that-no-box-may-see";

/** Gives the paths of decoys in each place that a box must not read. */
function plantDecoys(project) {
  const decoys = {
    home: join(project.home, ".ssh/id_decoy"),
    other: join(project.folder, "other-project/notes.txt"),
    checkout: join(project.root, ".env"),
    token: join(project.root, ".git/Teamwork/Supervisors/Shop/BoardToken"),
    settings: project.tree("SetAside/Decoy"),
  };
  for (const path of Object.values(decoys)) project.write(path, DECOY);
  project.write(".git/info/exclude", ".env\n");
  project.git("remote", "add", "origin", `https://user:${DECOY}@git.example.invalid/shop.git`);
  project.git("config", "--global", "http.extraHeader", `X-Decoy: ${DECOY}`);
  project.env.SHOP_DATABASE = DECOY;
  project.env.PATH += ["", "/usr/local/bin", "/usr/bin", "/sbin", "/bin", "/", project.folder, project.root].join(
    delimiter,
  );
  return decoys;
}

describe.each(BACKENDS)("in %s", (backend) => {
  test("an empty folder goes to STOP, and leaves no box behind", async () => {
    const project = inBoxes(new Project(), backend);

    const { report } = await project.supervise(0, {
      brief: "Build a shop",
      more: ["--agents", "ceo,developer,reviewer"],
    });

    expect(project.read("T-0001.txt")).toBe("T-0001\n");
    expect(report).toContain("run in a sandbox");
    expect(project.git("status", "--porcelain")).toBe("");
    const state = join(project.home, ".local/state/Teamwork");
    const checkouts = readdirSync(state).find((name) => name !== "Projects");
    expect(readdirSync(join(state, checkouts, "Sandbox"))).toEqual(["Caches"]);
    expect(project.git("worktree", "list").match(/Checkouts\/\w+/g)).toEqual(["Checkouts/Clean1"]);
    expect(report).toContain("in a commit of their own");
  });

  test("neither a lane nor a check reads the user's home, checkout, variables, tokens or other projects", async () => {
    const project = await boxedTask(backend);
    const decoys = plantDecoys(project);
    const files = `${Object.values(decoys).join(" ")} ${project.root}/.git/config ~/.ssh/* ~/.gitconfig /proc/*/environ`;
    const look = `! { cat ${files}; env; git config --list; } 2>&1 | grep -a "decoy[-]that-no-box-may"`;
    project.commit({ "look.sh": look });
    await project.ok("gates", "add", "look", "--command", "sh look.sh");
    project.lanes({
      work: "see author sh look.sh; see remote git remote -v; deliver",
      review: "see reviewer sh look.sh; pass",
    });
    expect((await project.run("gates", "run")).exit).toBe(1);

    await project.supervise(4);

    expectSeen(project, { author: true, reviewer: true });
    expect(project.events("task.closed"), project.logs()).toHaveLength(1);
    expect(project.seen().remote.text).toContain("https://git.example.invalid/shop.git");
  });

  test("a lane writes its checkout, home and temporary folder, and nothing of the user's", async () => {
    const project = await boxedTask(backend);
    const { root, home, folder } = project;
    const targets = [`${root}/stray`, `${root}/.git/hooks/pre-commit`, `${root}/.git/objects/stray`, `${folder}/stray`];
    const config = project.read(".git/config");
    // The engine outside would run what it found there.
    const bytecode = [join(REPOSITORY, "dist/Bytecode"), join(home, ".cache/Teamwork/Bytecode")];
    for (const folder of bytecode) mkdirSync(folder, { recursive: true });
    targets.push(...bytecode.map((folder) => `${folder}/stray`));
    project.lanes({
      work: `see own 'touch own.txt ~/own "$TMPDIR/own"'
for path in ${targets.join(" ")} ${home}/stray; do touch $path; done
echo forged >> ${project.tree("Ledger.jsonl")}
echo "[alias]" >> ${root}/.git/config
rm -rf ${root}/.git/objects ${root}/README.md
see link 'rm .git || echo "gitdir: /" > .git'
deliver`,
      review: `touch tried.txt ${root}/stray; see fresh 'test ! -e ~/own && test ! -e "$TMPDIR/own" && test -e own.txt'; pass`,
    });

    await project.supervise(4);

    expectSeen(project, { own: true, link: false, fresh: true });
    expect([...targets, `${home}/stray`, `${home}/own`].filter((path) => existsSync(path))).toEqual([]);
    expect(project.git("ls-files").split("\n")).toEqual(["README.md", "T-0001.txt", "own.txt"]);
    expect(project.git("status", "--porcelain")).toBe("");
    expect(project.read(".git/config")).toBe(config);
    expect(project.git("fsck", "--no-dangling")).toBe("");
    expect((await project.ok("ledger", "verify")).intact).toBe(true);
  });

  test("a package can be linked and run by its name", async () => {
    const project = await boxedTask(backend, {
      work: `echo '{"name": "shop", "version": "1.0.0", "bin": {"shop": "cli.sh"}}' > package.json; printf '#!/bin/sh\\necho open' > cli.sh
see link npm link --no-audit; see run shop`,
    });

    await project.supervise(4, { more: ["--max-runs", "1"] });

    expect(project.seen().run, project.logs()).toEqual({ ok: true, text: "open" });
  });

  test("a planner has a set-up copy of the base, and not the user's checkout", async () => {
    const project = inBoxes(await team({ agents: "ceo,developer,reviewer" }), backend, {
      plan: `see where 'pwd; cat installed README.md'; echo changed > README.md; teamwork ask "Go on?"`,
    });
    await project.ok("gates", "setup", "echo ready > installed");

    await project.supervise(4, { brief: "Build a shop" });

    expect(project.seen().where.text).toMatch(/Checkouts\/Trial1 ready # Shop/);
    expect(project.read("README.md")).toBe("# Shop\n");
  });

  test("toolchains under the home folder run, and what lies beside them stays hidden", async () => {
    const project = await boxedTask(backend, {
      work: "for tool in node-tool py-tool rust-tool mise-tool linked; do see $tool $tool; done; see beside 'cat ~/.cargo/credentials.toml || cat ~/.local/share/keyrings/login'; deliver",
    });
    const program = (path, text) => project.write(join(project.home, path), `#!/bin/sh\n${text}\n`, { mode: 0o755 });
    program(".nvm/versions/node/v22.0.0/bin/node-tool", 'cat "$(dirname "$0")/../lib/data"');
    program(".pyenv/shims/py-tool", `exec ${project.home}/.pyenv/versions/3.12.0/bin/py-tool`);
    program(".cargo/bin/rust-tool", 'exec "$HOME/.rustup/toolchains/stable/bin/rust-tool"');
    program(".local/share/mise/shims/mise-tool", 'exec "$HOME/.local/share/mise/installs/tool/1/bin/tool"');
    for (const path of [
      ".nvm/versions/node/v22.0.0/lib/data",
      ".pyenv/versions/3.12.0/bin/py-tool",
      ".rustup/toolchains/stable/bin/rust-tool",
      ".local/share/mise/installs/tool/1/bin/tool",
      "apps/linked/lib/run",
      ".local/bin/other",
    ])
      program(path, "true");
    program("apps/linked/bin/linked", `exec ${project.home}/apps/linked/lib/run`);
    symlinkSync(join(project.home, "apps/linked/bin/linked"), join(project.home, ".local/bin/linked"));
    for (const path of [".cargo/credentials.toml", ".local/share/keyrings/login"])
      project.write(join(project.home, path), DECOY);
    const folders = [
      ".nvm/versions/node/v22.0.0/bin",
      ".pyenv/shims",
      ".cargo/bin",
      ".local/share/mise/shims",
      ".local/bin",
      ".",
    ];
    project.env.PATH = [...folders.map((folder) => join(project.home, folder)), project.env.PATH].join(delimiter);

    await project.supervise(4);

    expectSeen(project, {
      "node-tool": true,
      "py-tool": true,
      "rust-tool": true,
      "mise-tool": true,
      linked: true,
      beside: false,
    });
  });

  test("settings add readable paths and variables, and linked files are there", async () => {
    const project = await boxedTask(backend, {
      work: `see read 'cat ~/data/rows'; see write 'touch ~/data/new'; see variable 'echo $SHOP_MODE; test -n "$SHOP_MODE"'; see linked 'cat .env'; echo a > T-1.txt; submit 'cat ~/data/rows .env && test -n "$SHOP_MODE"'`,
    });
    project.write(join(project.home, "data/rows"), "rows");
    project.write(".env", "MODE=test");
    project.env.SHOP_MODE = "test";
    project.configure({ Sandbox: { Read: ["~/data"] }, PassEnv: ["SHOP_MODE"], Worktree: { Symlinks: [".e*v"] } });

    await project.supervise(4);

    expectSeen(project, { read: true, write: false, variable: true, linked: true });
    expect(project.events("task.closed"), project.logs()).toHaveLength(1);
  });

  test("a lane's processes get SIGTERM when it is stopped, and none outlives it", async () => {
    const project = await boxedTask(backend, {
      work: `setsid env -i /bin/sh -c 'trap "" TERM; while :; do echo . >> beat; sleep 0.05; done' &
trap 'echo asked > term; exit' TERM; sleep 60 & wait`,
    });
    await project.ok("up", ...project.flags());
    const worktree = async () => (await project.ok("task", "show", "T-0001")).task.worktree ?? "/nowhere";
    await expect.poll(async () => existsSync(join(await worktree(), "beat")), { timeout: 30_000 }).toBe(true);
    const path = await worktree();
    const isInUse = () =>
      readdirSync("/proc").some(
        (id) => /^\d+$/.test(id) && existsSync(`/proc/${id}/cwd/beat`) && existsSync(`/proc/${id}/cwd/${project.mark}`),
      );
    project.mark = `mark-${process.pid}-${backend}`;
    project.write(join(path, project.mark), "");
    expect(isInUse()).toBe(true);

    await project.ok("down");

    expect(project.read(join(path, "term"))).toBe("asked\n");
    expect(isInUse()).toBe(false);
  });
});
