import fc from "fast-check";
import { expect, test } from "vitest";
import { idleInstances, nextWork } from "../../engine/team/lanes/next-work.ts";
import { judge } from "../../engine/team/loop/verdict.ts";
import { decideAnswer } from "../../engine/team/person/answers.ts";
import { allowances, matchesDomain, parseAccess } from "../../engine/team/sandbox/access.ts";
import { sandboxMode } from "../../engine/team/sandbox/mode.ts";
import { decideAskAccess } from "../../engine/team/sandbox/rules.ts";
import { scripted } from "../agents/supervisor/scripted.ts";
import { RUNS } from "../support/fuzz.ts";
import { FACTS, mail, next, ONE, TWO, teamWith } from "../team/moves.ts";

const asking = (access, task) => (turn) => decideAskAccess(turn, [access].flat(), "The tests need it.", task);
const answer = (team, text) => team.act("user", (turn) => decideAnswer(turn, "Q-0001", text));
const domains = (team) => allowances(team.settings, team.state).domain;
const upNext = (team) =>
  nextWork(
    team.turn(),
    idleInstances(team.turn(), () => true),
  )?.task;

test.each([
  ["github.com", "domain:github.com"],
  ["domain:GitHub.com", "domain:github.com"],
  ["https://github.com/a/b.git", "domain:github.com"],
  ["domain:https://example.com:443/x", "domain:example.com"],
  ["https://example.com:8443/x", "domain:example.com:8443"],
  ["*.example.com", "domain:*.example.com"],
  ["localhost:5432", "port:5432"],
  ["postgres://127.0.0.1:5432/shop", "port:5432"],
  ["read:~/Data sets", "read:~/Data sets"],
  ["env:DATABASE_URL", "env:DATABASE_URL"],
  ["registry:https://npm.example.com/", "registry:npm.example.com"],
])("%s is asked for as %s", (typed, access) => {
  expect(parseAccess(typed)).toBe(access);
});

test.each(["network", "*", "*.com", "port:80", "port:70000", "read:data", "read:/a/../b", "env:A=1", "write:/x"])(
  "%s is nothing that can be asked for",
  (typed) => expect(() => parseAccess(typed)).toThrow("nothing that a sandbox can be given"),
);

test("whatever is typed is refused with a hint, or gives one line that means itself", () => {
  const parts = [
    "domain:",
    "port:",
    "read:",
    "env:",
    "https://",
    "a.b",
    "*.",
    "/",
    "~",
    ":",
    "8080",
    "\n",
    "localhost",
  ];
  const team = teamWith();
  const holds = (typed) => {
    const refusal = team.refusal(ONE, () => parseAccess(typed));
    if (refusal) return expect(refusal).toBe("bad-input");
    const access = parseAccess(typed);
    expect(access).not.toContain("\n");
    expect(parseAccess(access)).toBe(access);
  };
  const typed = fc.string({ unit: fc.constantFrom(...parts), maxLength: 5 });
  fc.assert(
    fc.property(typed, (each) => void holds(each)),
    { ...RUNS, numRuns: RUNS.numRuns * 20 },
  );
});

test.each([
  ["example.com", "example.com", 443, true],
  ["example.com", "example.com", 22, false],
  ["example.com", "www.example.com", 443, false],
  ["*.example.com", "www.example.com", 80, true],
  ["*.example.com", "badexample.com", 443, false],
  ["example.com:8443", "example.com", 443, false],
])("%s lets %s:%i through: %s", (pattern, host, port, matches) => {
  expect(matchesDomain(pattern, host, port)).toBe(matches);
});

test("only `none` takes a host's lanes out of the box, and a lane command is boxed only on request", () => {
  const modes = (host) => [undefined, "on", "network", "off", "none"].map((typed) => sandboxMode(host, typed));

  expect(modes("claude")).toEqual(["on", "on", "network", "off", "none"]);
  expect(modes("command")).toEqual(["none", "on", "network", "none", "none"]);
});

test("several things that are asked for at once make one question, which leaves out what is known", () => {
  const team = teamWith([{}, {}]);
  const tasks = [next(team, ONE), next(team, TWO)];
  team.act(ONE, asking("domain:a.example", tasks[0]));

  team.act(TWO, asking(["port:5432", "env:DATABASE_URL", "domain:a.example"], tasks[1]));
  expect(team.state.questions["Q-0002"].text).toContain("port 5432, and read your variable DATABASE_URL?");
  team.act("user", (turn) => decideAnswer(turn, "Q-0002", "yes"));

  expect(team.state.access).toMatchObject({
    "port:5432": { allowed: true },
    "env:DATABASE_URL": { allowed: true },
    "domain:a.example": { question: "Q-0001", waiting: tasks },
  });
});

test("many askers make one question, their tasks wait for it, and a yes can be taken back", () => {
  const team = teamWith([{}, {}]);
  const tasks = [next(team, ONE), next(team, TWO)];
  for (const lane of [ONE, TWO, ONE]) team.act(lane, asking("domain:a.example", tasks[lane === ONE ? 0 : 1]));

  expect(Object.keys(team.state.questions)).toEqual(["Q-0001"]);
  expect([upNext(team), domains(team)]).toEqual([undefined, []]);
  const reasons = judge(team.turn(), FACTS).reasons.filter(({ subject }) => tasks.includes(subject));
  expect(reasons.map(({ lane }) => lane)).toEqual(["user", "user"]);
  expect(team.refusal(ONE, (turn) => decideAnswer(turn, "Q-0001", "yes"))).toBe("not-the-person");
  expect(team.refusal("user", (turn) => decideAnswer(turn, "Q-0001", "Why?"))).toBe("yes-or-no");

  answer(team, "Yes, go on");
  expect([upNext(team), domains(team)]).toEqual([tasks[0], ["a.example"]]);
  expect(mail(team, TWO)).toEqual([expect.stringContaining("may now reach a.example")]);
  expect(team.refusal(ONE, asking("domain:a.example"))).toBe("access-allowed");

  answer(team, "no");
  expect(domains(team)).toEqual([]);
});

test("after a no the work goes on, and nobody can ask again", () => {
  const team = teamWith([{}]);
  team.act(ONE, asking("env:TOKEN", next(team)));

  answer(team, "no");

  expect([upNext(team), team.refusal(TWO, asking("env:TOKEN"))]).toEqual(["T-0001", "access-denied"]);
});

test("what the settings give is not asked for, and an asker with no task gets no run meanwhile", () => {
  const team = teamWith([], { settings: { Sandbox: { Ports: [5432] } } });
  team.act("ceo", asking("port:6379"));

  expect(team.refusal(ONE, asking("port:5432"))).toBe("access-allowed");
  expect(idleInstances(team.turn(), () => true)).not.toContain("ceo");
});

test("a lane that asks gets no run until the answer, and the report has the request and what went unchecked", async () => {
  const project = await scripted({
    work: `if first asked; then teamwork ask "It has the fixtures" --allow https://data.example/set.csv; else
echo a > T-1.txt; teamwork commit --type feat --deliverable it --all
teamwork selfcheck $task --test 'test -e .git' --note "It parses. Speed is UNVERIFIED." --unverified "No fixtures"; fi`,
    review: 'teamwork review $task --result pass --evidence "test -e .git" --unverified "No Mac here"',
  });

  const paused = await project.supervise(4, "Build a shop");

  expect(project.runs().filter((run) => run.includes("T-0001"))).toHaveLength(1);
  expect(paused.report).toMatch(/Refused by the sandbox.*domain:data\.example.*Sandbox\.Domains/s);
  expect(project.events("lane.ended").find(({ task }) => task).yield).toBe("excused");
  const { reasons } = (await project.run("loop", "--json")).json;
  expect(reasons.find(({ subject }) => subject === "T-0001")).toMatchObject({ lane: "user" });

  await project.ok("answer", "Q-0001", "no");
  const { report } = await project.supervise(0);

  expect(report).toMatch(
    /Not verified.*No fixtures.*Speed is UNVERIFIED.*reviewer-1 on T-0001: No Mac here.*You said no/s,
  );
  expect(report).not.toContain("It parses");

  await project.ok("task", "add", "developer", "Store it");
  await project.ok("ask", "The database", "--allow", "localhost:5432", "--task", "T-0002", "--by", "developer-1");
  expect((await project.run("loop", "--json")).json.verdict).toBe("WAIT");
});
