import { spawn } from "node:child_process";
import { statSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test, vi } from "vitest";
import { findHost } from "../../../engine/agents/hosts/find.ts";
import { LaneLog } from "../../../engine/agents/lanes/log.ts";
import { Project, REPOSITORY } from "../../support/project.ts";
import { beats, isBeating, lane, laneSpec, logOf, STRAY, standIn } from "./lanes.ts";

const shell = (project, laneCommand, options) => lane(project, "command", { laneCommand, ...options });

function withStray() {
  const project = new Project();
  for (const [name, text] of Object.entries(STRAY)) project.write(name, text);
  return project;
}

// `expect.poll` cannot tell which of several concurrent tests it is in.
const untilBeating = (project) => vi.waitUntil(() => beats(project.root) > 0, { timeout: 30_000 });

describe("finding a host", () => {
  test("takes the first that is installed, or the one named in any letter case", () => {
    const project = new Project();
    standIn(project, "claude", "", 0o644);
    standIn(project, "gemini");
    standIn(project, "codex");

    expect(findHost(undefined, project.env).name).toBe("codex");
    expect(findHost("Gemini", project.env).name).toBe("gemini");
  });

  test("says what it looked for", () => {
    const { env } = new Project();

    expect(() => findHost(undefined, env)).toThrow("looked for claude, codex, pi, opencode, gemini.");
    expect(() => findHost("pi", env)).toThrow("looked for pi.");
    expect(() => findHost("vim", env)).toThrow("There is no host called vim.");
  });
});

describe("a lane", () => {
  test("gets its packet, its variables and `teamwork`, and none of its parent's session", async () => {
    const project = new Project();
    Object.assign(project.env, { CLAUDECODE: "1", CODEX_CI: "1", TEAMWORK_TASK: "T-9", GIT_DIR: "x", CODEX_HOME: "h" });

    const report = await shell(project, "cat > packet; env > env; command -v teamwork > found", { packet: "é $x" })
      .done;

    expect(report).toEqual({ ending: "finished", ms: expect.any(Number) });
    expect(project.read("packet")).toBe("é $x");
    expect(project.read("found")).toBe(`${project.folder}/bin/teamwork\n`);
    const names = project.read("env").match(/^(CLAUDE|CODEX|TEAMWORK|GIT_DIR).*/gm);
    expect(names.sort()).toEqual(["CODEX_HOME=h", "TEAMWORK_AGENT=ceo", "TEAMWORK_MODEL="]);
  });

  test("reports a failure, a timeout, and a host that cannot start", async () => {
    const project = new Project();
    const endings = await Promise.all([
      shell(project, "exit 3", { packet: "unread ".repeat(100_000) }).done,
      shell(project, "sleep 60", { timeoutMs: 50 }).done,
      shell(project, "true", { cwd: join(project.folder, "gone") }).done,
      shell(project, undefined).done,
    ]);

    expect(endings).toMatchObject([
      { ending: "failed", message: "The lane command ended with exit code 3." },
      { ending: "timeout" },
      { ending: "failed", message: expect.stringContaining("Cannot run") },
      { ending: "failed", message: expect.stringContaining("--lane-command") },
    ]);
  });

  test("gives the last words of a host that dies without a result", async () => {
    const project = new Project();
    standIn(project, "claude", "echo '{broken'; echo \"error: unknown option '--print'\" >&2; exit 1");

    expect(await lane(project, "claude").done).toMatchObject({
      ending: "failed",
      message: expect.stringContaining("unknown option"),
    });
  });

  test("is ended at its budget, and what it used still counts", async () => {
    const project = new Project();
    const usage = { input: 10, output: 2, cost: { total: 0.6 } };
    const reply = JSON.stringify({ type: "message_end", message: { role: "assistant", usage } });
    standIn(project, "pi", `echo '${reply}'; echo '${reply}'; sleep 60`);

    expect(await lane(project, "pi", { maxUsd: 1 }).done).toMatchObject({
      ending: "failed",
      inputTokens: 20,
      usd: 1.2,
    });
  });
});

describe.concurrent("nothing outlives a lane", () => {
  test("that is stopped: it gets SIGTERM first, and another lane lives", async () => {
    const [project, other] = [withStray(), new Project()];
    const bystander = shell(other, "until [ -e go ]; do sleep 0.1; done");
    const running = shell(project, "trap 'echo asked > term; exit' TERM; node stray.cjs & wait");
    await untilBeating(project);
    expect(isBeating(project.root)).toBe(true);

    running.stop();

    expect((await running.done).ending).toBe("stopped");
    expect(project.read("term")).toBe("asked\n");
    expect(isBeating(project.root)).toBe(false);
    other.write("go", "");
    expect((await bystander.done).ending).toBe("finished");
  });

  test("that finishes", async () => {
    const project = withStray();

    const report = await shell(project, "node stray.cjs & until [ -e beat ]; do sleep 0.05; done").done;

    expect(report.ending).toBe("finished");
    expect(isBeating(project.root)).toBe(false);
  });

  // `leave` runs a command in a session of its own, and stays its parent.
  const leave = `node -e 'child_process.spawn("sh", ["-c", process.argv[1]], { detached: true, stdio: "ignore" })'`;

  test.each([
    ["descends from a marked one", `env -i PATH="$PATH" node stray.cjs`],
    ["is an orphan in the group of a marked one", `${leave} '(env -i PATH="$PATH" node beat.cjs &); sleep 60'`],
  ])("not even a process without its mark, that %s", async (_, command) => {
    const project = withStray();
    const running = shell(project, `${leave} "$COMMAND"`, { env: { COMMAND: command } });
    await untilBeating(project);

    running.stop();
    await running.done;

    expect(isBeating(project.root)).toBe(false);
  });

  test("whose supervisor is killed", async () => {
    const project = withStray();
    const spec = laneSpec(project, { laneCommand: "trap 'echo asked > term; exit' TERM; node stray.cjs & wait" });
    const script = `import { findHost } from "./engine/agents/hosts/find.ts";
      import { startLane } from "./engine/agents/lanes/process.ts";
      startLane(findHost("command", process.env), ${JSON.stringify(spec)});`;
    const supervisor = spawn(process.execPath, ["--import=tsx", "--input-type=module", "-e", script], {
      cwd: REPOSITORY,
      env: project.env,
      detached: true,
    });
    await untilBeating(project);

    process.kill(-supervisor.pid, "SIGKILL");

    await vi.waitFor(() => expect(isBeating(project.root)).toBe(false), { timeout: 30_000 });
    expect(project.read("term")).toBe("asked\n");
  });
});

describe("a lane's log", () => {
  const token = `ghp_${"a1B2".repeat(9)}`;

  test("holds no secret or terminal escape, even of a key printed a line at a time", async () => {
    const project = new Project();
    const [begin, end] = ["BEGIN", "END"].map((word) => `-----${word} RSA PRIVATE KEY-----`);
    const printed = [`token ${token} \x1b]0;title`, begin, "MIIEowIBAAKC", "AQEA7x+k/9==", end, "after"];
    project.write("printed", `${printed.join("\n")}\n`);

    await shell(project, 'while read -r line; do printf "%s\\n" "$line"; sleep 0.1; done < printed').done;

    expect(logOf(project)).toMatch(
      /^== \S+ command\ntoken \[secret\] \ufffd\]0;title\n(-----BEGIN.*\n)?(\[secret\]\n)+after\n== finished/,
    );
  });

  test("joins a reply that arrives in pieces", async () => {
    const project = new Project();
    const pieces = ["The key is ghp_", token.slice(4), "."].map((content) => ({
      type: "message",
      role: "assistant",
      content,
    }));
    standIn(project, "gemini", pieces.map((piece) => `echo '${JSON.stringify(piece)}'`).join("\n"));

    await lane(project, "gemini").done;

    expect(logOf(project)).toContain("\nThe key is [secret].\n");
  });

  test("stays bounded, and keeps the end", async () => {
    const project = new Project();

    const log = new LaneLog(join(project.folder, "lane.log"), 10_000);
    for (let line = 0; line < 1000; line++) log.write("a line of plain words, of no great length");
    await log.write("last");

    const sizes = ["lane.log", "lane.log.old"].map((name) => statSync(join(project.folder, name)).size);
    expect(Math.max(...sizes)).toBeLessThan(10_100);
    expect(logOf(project)).toMatch(/length\nlast\n$/);
  });
});
