import { once } from "node:events";
import { describe, expect, test } from "vitest";
import { repository } from "../../support/project.ts";
import { beats, isBeating, lane, logOf, STRAY } from "./lanes.ts";
import { steps } from "./model.ts";
import { among, HOSTS, useHost } from "./rig.ts";
import { byAssignment, expectLanded, logsOf, startRun, supervise, withTasks } from "./runs.ts";
import { USAGE } from "./wire.ts";

describe.each(HOSTS)("%s", (name) => {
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

  test("one 429 is ridden out, and stopping ends a child that left the group and ignores SIGTERM", async () => {
    const project = repository({ files: STRAY });
    const { model, requests } = await useHost(project, name, (request) =>
      requests.length === 1 ? { status: 429, retryAfter: 1 } : steps("node stray.cjs")(request),
    );
    const running = lane(project, name, { model });
    await expect.poll(() => beats(project.root), { timeout: 60_000 }).toBeGreaterThan(0);

    running.stop();
    const report = await running.done;

    expect(report.ending).toBe("stopped");
    expect(isBeating(project.root)).toBe(false);
    // These two count a request as soon as it is answered.
    if (["claude", "pi"].includes(name)) expect(report.inputTokens).toBeGreaterThanOrEqual(USAGE.input);
  });
});

function expectNoAttemptUsed(project) {
  const troubled = project.events("lane.ended").filter(({ ending }) => ending !== "finished");
  expect(new Set(troubled.map((run) => run.yield)), logsOf(project)).toEqual(new Set(["excused"]));
  expect(project.events("task.blocked")).toEqual([]);
}

const limited = (reached) => ({
  status: 429,
  type: "usage_limit_reached",
  code: null,
  headers: { "x-codex-rate-limit-reached-type": reached },
});

test.each(
  [
    [
      "claude",
      "Credit balance is too low",
      { status: 400, message: "Your credit balance is too low to access the Anthropic API." },
    ],
    ["claude", "API usage limits", { status: 400, message: "You have reached your specified API usage limits." }],
    ["codex", "out of credits", limited("workspace_owner_credits_depleted")],
    ["codex", "spend cap", limited("workspace_member_usage_limit_reached")],
    ["codex", "Quota exceeded", { status: 429, type: "insufficient_quota", code: "insufficient_quota" }],
  ].filter(([name]) => HOSTS.includes(name)),
)("%s ends the run with the cause: %s", async (name, cause, reply) => {
  const project = await withTasks(2);
  const { model } = await useHost(project, name, () => reply);

  const { why } = (await supervise(project, 4, "--model", model)).json;

  expect(why).toMatch(new RegExp(`refuses the account: .*${cause}`));
  expectNoAttemptUsed(project);
});

/** A user's own limit on retries, without which each host would take minutes to give up. */
function retryOnce(project) {
  project.env.CLAUDE_CODE_MAX_RETRIES = "1";
  const config = `${project.home}/.codex/config.toml`;
  if (project.env.SCRIPTED_API_KEY)
    project.write(config, project.read(config).replace(/ }/, ", request_max_retries = 0, stream_max_retries = 1 }"));
}

const OUTAGES = {
  claude: { status: 529, type: "overloaded_error", message: "Overloaded" },
  codex: { status: 503, code: "server_is_overloaded", message: "Selected model is at capacity." },
};

describe.each(among("claude", "codex"))("%s pauses and resumes", (name) => {
  test.each([OUTAGES[name], { status: 500 }])("on a $status", async (reply) => {
    const project = await withTasks();
    const { model } = await useHost(project, name, (request) =>
      project.events("provider.paused").length === 0 ? reply : byAssignment()(request),
    );
    retryOnce(project);

    await supervise(project, 4, "--model", model);

    expect(project.events("provider.resumed")).toHaveLength(1);
    expectLanded(project);
    expectNoAttemptUsed(project);
  });

  test("on a refused connection", async () => {
    const project = await withTasks();
    const { model, server } = await useHost(project, name, byAssignment());
    retryOnce(project);
    const { port } = server.address();
    await once(server.close(), "close");

    const { done } = startRun(project, "--model", model);
    await expect.poll(() => project.events("provider.paused"), { timeout: 60_000 }).toHaveLength(1);
    server.listen(port, "127.0.0.1");
    await done;

    expectLanded(project);
    expectNoAttemptUsed(project);
  });
});
