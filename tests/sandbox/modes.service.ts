import { existsSync, readdirSync } from "node:fs";
import { delimiter, join } from "node:path";
import { describe, expect, test } from "vitest";
import { Project, team } from "../support/project.ts";
import { BACKENDS, boxedTask, expectSeen, serve } from "./boxed.ts";

function standIn(project, name, script) {
  project.write(join(project.folder, "host", name), `#!/bin/sh\n${script}\n`, { mode: 0o755 });
  project.env.PATH = join(project.folder, "host") + delimiter + project.env.PATH;
}

/** A host that submits its task, with a check that looks at the user's home, after looking there itself. */
async function withLookingHost(backend) {
  const project = await team({ agents: "ceo,developer,reviewer" });
  if (backend === "srt") project.env.TEAMWORK_SANDBOX = "srt";
  const look = `test -e ${project.home}/decoy`;
  project.write(join(project.home, "decoy"), "");
  standIn(
    project,
    "claude",
    `[ "$1" = --version ] && exec echo "9.0.0 (Claude Code)"
echo a > a; teamwork commit --type feat --deliverable A --all
if ${look}; then lane=outside; else lane=boxed; fi
if teamwork selfcheck $TEAMWORK_TASK --note Done. --test 'test -e a && ${look}'; then check=outside; else check=boxed; fi
teamwork log "lane $lane, check $check"; echo '{"type": "result"}'`,
  );
  const run = async (...flags) => {
    const { task } = await project.ok("task", "add", "developer", "Make it");
    await project.exits(4, "run", "--max-runs", "1", ...flags);
    await project.ok("task", "set", task.id, "--status", "dropped", "--reason", "Seen");
    return project.events("work.logged").at(-1).text;
  };
  return { project, run };
}

describe.each(BACKENDS)("in %s", (backend) => {
  test("`off` boxes only lanes and `none` nothing, and neither is remembered", async () => {
    const { run } = await withLookingHost(backend);

    expect(await run("--sandbox", "off")).toBe("lane boxed, check outside");
    expect(await run()).toBe("lane boxed, check boxed");
    expect(await run("--sandbox", "none")).toBe("lane outside, check outside");
    expect(await run()).toBe("lane boxed, check boxed");
  });

  test("a lane command that has had a box keeps it, but for a run with `none`", async () => {
    const project = await boxedTask(backend);
    const [, command] = project.flags();
    await project.supervise(4);

    for (const flags of [
      ["--sandbox", "none"],
      [],
      ["--sandbox", "off"],
      [],
      ["--lane-command", command],
      ["--lane-command", "true"],
    ]) {
      await project.ok("task", "add", "developer", `Make ${project.events("task.added").length}`);
      await project.exits(4, "run", "--max-runs", "1", ...flags);
    }

    expect(project.events("supervisor.started").map(({ sandbox }) => sandbox)).toEqual([
      "on",
      "none",
      "on",
      "off",
      "on",
      "on",
      "none",
    ]);
  });

  test("`network` opens the network to lanes and checks, and nothing else, for that run", async () => {
    const { url } = await serve();
    const project = await boxedTask(backend, ({ home }) => ({
      work: `see network curl -fsS ${url}; see home ls ${home}/decoy; echo a > $task.txt; submit 'test -e .git && curl -fsS ${url}'`,
    }));
    project.write(join(project.home, "decoy"), "");

    await project.supervise(4, { sandbox: "network" });

    expectSeen(project, { network: true, home: false });
    expect(project.events("task.closed"), project.logs()).toHaveLength(1);

    await project.ok("task", "add", "developer", "Make another");
    await project.exits(4, "run", "--max-runs", "1");

    expectSeen(project, { network: false, home: false });
  });
});

describe.runIf(process.platform === "linux")("where no box can start", () => {
  test.each([
    ["echo 'bwrap: setting up uid map: Permission denied' >&2; exit 1", "apparmor_parser"],
    ["echo 'bwrap: Creating new namespace failed: Operation not permitted' >&2; exit 1", "user namespaces"],
    ["echo 'bwrap: Unknown option --disable-userns' >&2; exit 1", "bubblewrap 0.8 or later"],
  ])("`run`, `up` and `doctor` name the cure, and make nothing: %s", async (script, cure) => {
    const project = new Project();
    standIn(project, "bwrap", script);
    standIn(project, "claude", `touch ${project.folder}/started`);

    for (const command of [["run", "Build a shop"], ["up"]])
      expect(await project.refused(...command)).toMatchObject({
        code: "no-sandbox",
        hint: expect.stringContaining(cure),
      });

    expect(readdirSync(project.root)).toEqual([]);
    expect(existsSync(join(project.folder, "started"))).toBe(false);
    const { checks } = await project.exits(1, "doctor");
    expect(checks).toContainEqual(
      expect.objectContaining({ name: "sandbox", status: "fail", hint: expect.stringContaining(cure) }),
    );
  });
});
