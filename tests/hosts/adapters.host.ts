import { existsSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { repository, team } from "../support/project.ts";
import { beats, isBeating, lane, logOf, STRAY } from "./lanes.ts";
import { steps } from "./model.ts";
import { HOSTS, useHost } from "./rig.ts";
import { USAGE } from "./wire.ts";

const REPORTS_COST = ["claude", "pi", "opencode"];

const READ = {
  claude: (file_path) => ({ tool: "Read", input: { file_path } }),
  codex: (path) => `cat ${path}`,
  pi: (path) => ({ tool: "read", input: { path } }),
  opencode: (filePath) => ({ tool: "read", input: { filePath } }),
  gemini: (file_path) => ({ tool: "read_file", input: { file_path } }),
};

describe.each(HOSTS)("%s", (name) => {
  test("a developer commits and submits, a reviewer rules, and usage is read", async () => {
    const project = await team({ files: { "make.sh": "echo made > made.txt\n" } });
    const task = await project.begin();
    const develop = steps(
      "sh make.sh",
      'git add -A && git commit -m "Make it"',
      `teamwork selfcheck ${task.id} --note "Made it." --test "grep made made.txt"`,
    );
    const review = steps(`teamwork review ${task.id} --result fail --findings "Too short."`);
    const { model, requests } = await useHost(project, name, (request) =>
      (request.packet.includes("Review it.") ? review : develop)(request),
    );

    const report = await lane(project, name, { task, model, commands: ["sh make.sh"], packet: "Build it." }).done;

    expect(report, logOf(project)).toMatchObject({
      ending: "finished",
      inputTokens: 4 * USAGE.input,
      outputTokens: 4 * USAGE.output,
      model: expect.any(String),
    });
    expect(report.usd).toEqual(REPORTS_COST.includes(name) ? expect.any(Number) : undefined);
    expect(requests[0].packet).toContain("Build it.");
    expect(logOf(project)).toMatch(/\$ .*sh make\.sh[\s\S]*All done\./);
    expect(project.git("show", "--name-only", "--format=%s", task.branch), logOf(project)).toBe("Make it\n\nmade.txt");
    expect(project.git("status", "--porcelain", "--ignored", { cwd: task.worktree })).toBe("");
    expect((await project.ok("task", "show", task.id)).task.status, logOf(project)).toBe("review");

    await lane(project, name, { task, model, agent: "reviewer-1", mayEdit: false, packet: "Review it." }).done;

    expect(project.records().at(-1).by, logOf(project)).toBe("reviewer-1");
    expect(project.events("review.ruled"), logOf(project)).toHaveLength(1);
  });

  test.each([
    [401, "login-failed"],
    [429, "rate-limited"],
  ])("a provider that keeps answering %i ends the lane as %s", async (status, ending) => {
    const project = repository();
    // While OpenCode retries it shows the provider's words, but not the status.
    const message = name === "opencode" && status === 429 ? "Rate limit reached." : undefined;
    const { model } = await useHost(project, name, () => ({ status, message }));

    const report = await lane(project, name, { model }).done;

    expect(report.ending, logOf(project)).toBe(ending);
    expect([report.inputTokens, report.outputTokens, report.usd]).toEqual([undefined, undefined, undefined]);
  });

  test("one 429 is ridden out", async () => {
    const project = repository();
    const { model, requests } = await useHost(project, name, () =>
      requests.length === 1 ? { status: 429, retryAfter: 1 } : { say: "Done." },
    );

    expect((await lane(project, name, { model }).done).ending, logOf(project)).toBe("finished");
  });

  test("stopping ends a child that left the group and ignores SIGTERM", async () => {
    const project = repository({ files: STRAY });
    const { model } = await useHost(project, name, steps("node stray.cjs"));
    const running = lane(project, name, { model, commands: ["node stray.cjs"] });
    await expect.poll(() => beats(project.root), { timeout: 60_000 }).toBeGreaterThan(0);

    running.stop();
    const report = await running.done;

    expect(report.ending).toBe("stopped");
    expect(await isBeating(project.root)).toBe(false);
    // These two count a request as soon as it is answered.
    if (["claude", "pi"].includes(name)) expect(report.inputTokens).toBeGreaterThanOrEqual(USAGE.input);
  });

  test("commands run as agents type them", async () => {
    const project = await team({ files: { "say.sh": 'echo "said $*"\n', "README.md": "# Shop\n" } });
    const task = await project.begin();
    const gates = ["sh say.sh one && sh say.sh two", "sh say.sh '(a|b)' *.md", "CI=1 sh say.sh three 2>&1"];
    const typed = [
      [gates[0], "said two"],
      [gates[1], "said (a|b) README.md"],
      [gates[2], "said three"],
      ["sh say.sh one more", "said one more"],
      [`teamwork task show ${task.id}`, "Next:"],
      ['teamwork task add developer "Parse <a> & (b); fast" --verify "true && true | cat"', "T-0002"],
      ["teamwork task add developer 'Keep `a` and $b' --json", "Keep `a` and $b"],
      [`echo '{"role": "developer", "title": "Piped"}' | teamwork task add --from -`, "Added 1 task"],
      ["teamwork task list | head -9", "Piped"],
      [`cd ${task.worktree} && teamwork task list`, "Piped"],
    ];
    const { model, requests } = await useHost(project, name, steps(...typed.map(([command]) => command)));

    await lane(project, name, { task, model, agent: "ceo", commands: gates }).done;

    expect(requests.at(-1).results).toEqual(typed.map(([, output]) => expect.stringContaining(output)));
  });

  test("a lane that only reviews can read the team's files", async () => {
    const project = await team();
    const task = await project.begin();
    project.write(project.tree("Agents/Developer1/Artifacts/Findings.md"), "Three findings.\n");
    const read = READ[name](project.tree("Agents/Developer1/Artifacts/Findings.md"));
    const { model, requests } = await useHost(project, name, steps(read));

    await lane(project, name, { task, model, mayEdit: false }).done;

    expect(requests.at(-1).results[0]).toContain("Three findings.");
  });

  // pi has neither a sandbox nor an allow-list.
  test.skipIf(name === "pi")("a lane that may not edit cannot write in its folder", async () => {
    const project = repository();
    const { model, requests } = await useHost(project, name, steps("touch stray.txt", "git log --format=%s"));

    await lane(project, name, { model, mayEdit: false }).done;

    expect(existsSync(join(project.root, "stray.txt"))).toBe(false);
    expect(requests.at(-1).results[1], logOf(project)).toContain("start");
  });
});
