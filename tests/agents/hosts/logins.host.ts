import { spawnSync } from "node:child_process";
import { existsSync, rmSync, statSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { among, HOSTS } from "./rig.ts";
import { byAssignment, deliver, expectLanded, logsOf, pass, startRun, supervise, withTasks } from "./runs.ts";
import { useSubscription } from "./subscription.ts";

const BILLED = {
  claude: "Claude Code bills your Claude subscription.",
  codex: "Codex bills your ChatGPT subscription.",
  pi: "pi bills its login to anthropic.",
  opencode: "OpenCode bills its login to openai.",
  gemini: "Gemini CLI bills your Google account.",
};

/** Where a lane finds its copy. */
const COPY = { claude: "$CLAUDE_SECURESTORAGE_CONFIG_DIR/.credentials.json", codex: "$HOME/.codex/auth.json" };

/** Finds a refresh token in the places that a command can see. */
const SEARCH = "grep -Rls 'made-up-refres[h]' ~ /tmp $CLAUDE_SECURESTORAGE_CONFIG_DIR";

function expectNewest(project, login) {
  expect(JSON.parse(project.read(login.path))).toEqual(login.wanted(expect.any(Number), expect.any(String)));
  expect(statSync(login.path).mode & 0o777).toBe(0o600);
  expect(login.reused).toBe(0);
}

function copiesIn(project) {
  return spawnSync("grep", ["-rl", "made-up-refresh", project.folder], { encoding: "utf8" }).stdout.match(/.+/g) ?? [];
}

const bearers = (requests) => [
  ...new Set(requests.map(({ headers }) => headers["x-api-key"] ?? headers.authorization)),
];

test.each(HOSTS)("%s renews an expired login once for three lanes, and no gate sees it", async (name) => {
  const project = await withTasks(3);
  await project.ok("gates", "add", "blind", "--command", `! ${SEARCH} | grep .`);
  const login = await useSubscription(project, name, byAssignment({ work: (id) => [SEARCH, deliver(id)] }));

  const { stderr, json } = await supervise(project, 4, "--model", login.model);

  expectLanded(project, 3);
  expect(stderr).toContain(BILLED[name]);
  expect(login.renewals).toBe(1);
  expect(bearers(login.requests)).toEqual([`Bearer ${login.tokens.access}`]);
  expectNewest(project, login);
  expect(login.requests.find(({ results }) => results.length > 0).results[0]).toMatch(/(auth|credentials|creds)\.json/);
  expect(copiesIn(project)).toEqual([login.path]);
  expect(json.report).not.toContain("Refused by the sandbox");
});

describe.each(among("claude", "codex"))("%s", (name) => {
  test("leaves the user's login alone when a lane tries to log out, and garbles and deletes its copy", async () => {
    const project = await withTasks();
    const logout = { claude: "claude auth logout", codex: "codex logout" }[name];
    const damage = `copy=$(realpath ${COPY[name]}); ${logout}; echo '{"tok' > $copy; sleep 0.3; rm $copy`;
    const work = (id) => [`${deliver(id)}; ${damage}`];
    const login = await useSubscription(project, name, byAssignment({ work }), { expired: false });
    const before = project.read(login.path);

    // The host may miss its login and end the first run.
    await supervise(project, 4, "--model", login.model, "--lanes", "1");
    await project.run("run");

    expect(logsOf(project)).toMatch(/^ +A lane .* may not log in or out/m);
    expect(project.read(login.path)).toBe(before);
    expect(login.asked.filter((url) => url.includes("revoke"))).toEqual([]);
    expectLanded(project);
  });

  test("takes up a login that the user renews meanwhile, and does not bring back one that they remove", async () => {
    const project = await withTasks();
    const login = await useSubscription(
      project,
      name,
      (request) => {
        if (login.requests.length === 1) {
          login.issue();
          login.save();
        }
        if (request.packet.includes("assignment: review")) rmSync(login.path, { force: true });
        return byAssignment({ review: (id) => [pass(id)] })(request);
      },
      { expired: false },
    );

    await supervise(project, 4, "--model", login.model, "--lanes", "1");

    const review = login.requests.find(({ packet }) => packet.includes("assignment: review"));
    expect(bearers([review]), logsOf(project)).toEqual([`Bearer ${login.tokens.access}`]);
    expect(login.serial).toBe(2);
    expect(existsSync(login.path)).toBe(false);
    expect(copiesIn(project)).toEqual([]);
  });

  test("loses no renewal when the supervisor is killed before it has copied it back", async () => {
    const project = await withTasks();
    const login = await useSubscription(project, name, (request) => {
      if (login.requests.length === 1) first.child.kill("SIGKILL");
      return byAssignment()(request);
    });
    const before = project.read(login.path);
    // Nothing is copied into a file that is halfway written.
    login.onRenewal = () => project.write(login.path, "{");
    const first = startRun(project, "--model", login.model);
    expect((await first.done).exit).toBe(null);
    project.write(login.path, before);

    await supervise(project, 4);

    expectLanded(project);
    expect(login.renewals).toBe(1);
    expectNewest(project, login);
    expect(copiesIn(project)).toEqual([login.path]);
  });

  test.each(
    [
      name === "claude"
        ? ["ANTHROPIC_API_KEY", "the key in ANTHROPIC_API_KEY, and not your Claude subscription"]
        : ["CODEX_API_KEY", "the key in CODEX_API_KEY, and not your ChatGPT subscription"],
      ...(name === "codex" ? [["OPENAI_API_KEY", "your ChatGPT subscription"]] : []),
    ].flatMap((row) => ["on", "none"].map((sandbox) => [row[0], sandbox, row[1]])),
  )("with %s exported and --sandbox %s, sends what it says that it bills", async (variable, sandbox, billed) => {
    const project = await withTasks();
    const login = await useSubscription(project, name, () => ({ say: "Nothing." }), { expired: false });
    project.env[variable] = "made-up-key";

    const { stderr } = await project.run(
      "run",
      "--json",
      "--model",
      login.model,
      "--max-runs",
      "1",
      "--sandbox",
      sandbox,
    );

    expect(stderr).toContain(`bills ${billed}`);
    expect(bearers(login.requests)).toEqual([
      expect.stringContaining(billed.includes(variable) ? "made-up-key" : login.tokens.access),
    ]);
  });
});
