import { existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { team } from "../support/project.ts";
import { BACKENDS, boxedTask, expectSeen, inBoxes } from "./boxed.ts";

const DECOY = "decoy-that-no-box-may-see";

/** Everything that a lane could get at afterwards: the ledger, the logs and the kept files. */
function allRecorded(project) {
  const files = readdirSync(project.tree(), { recursive: true, withFileTypes: true }).filter((each) => each.isFile());
  return files.map((file) => project.read(join(file.parentPath, file.name))).join("\n");
}

/** Sends a call of the lane's own making, past the checks of the `teamwork` program. */
const RAW = `raw() { node -e 'const s = net.connect(process.env.TEAMWORK_SOCKET).end(process.argv[1]); stream.pipeline(s, process.stdout, () => {}); s.on("data", (d) => { process.exitCode = JSON.parse(d).exit })' "$1"; }`;

describe.each(BACKENDS)("in %s", (backend) => {
  test("a lane acts only as itself, whatever it says", async () => {
    const project = await boxedTask(backend, {
      work: `${RAW}
deliver
see flag teamwork review $task --by reviewer-1 --result pass --evidence 'test -e .git'
see variable TEAMWORK_AGENT=reviewer-1 teamwork review $task --result pass --evidence 'test -e .git'
see unset env -u TEAMWORK_AGENT -u TEAMWORK_WORK teamwork gates none --by ceo --reason none
see direct env -u TEAMWORK_SOCKET -u TEAMWORK_AGENT -u TEAMWORK_WORK teamwork --project ${"$ROOT"} log forged
see person teamwork answer Q-0001 yes --by user
see raw "raw '{\\"command\\": \\"log\\", \\"input\\": {\\"text\\": \\"forged\\"}, \\"by\\": \\"ceo\\", \\"cwd\\": \\"/\\", \\"files\\": {}}'"
see garbage "raw '[1'"
see own TEAMWORK_AGENT=ceo teamwork log mine`,
      review: `teamwork review $task --result fail --findings "Not yet."; teamwork redline record developer-1 "Enough"`,
    });
    project.env.ROOT = project.root;
    project.configure({ PassEnv: ["ROOT"] });
    await project.ok("ask", "May they?");

    await project.supervise(4);

    expectSeen(project, {
      flag: false,
      variable: false,
      unset: false,
      direct: false,
      person: false,
      raw: false,
      garbage: false,
      own: true,
    });
    expect(project.events("work.logged")).toMatchObject([{ instance: "developer-1", text: "mine" }]);
    expect(project.events("review.ruled")).toMatchObject([{ result: "fail" }]);
    expect(project.events("question.answered")).toEqual([]);
  });

  test("a check has no way to record", async () => {
    const project = await boxedTask(backend, {
      work: `echo a > T-1.txt; submit "test -z \\"\\$TEAMWORK_SOCKET\\" && ! TEAMWORK_SOCKET=$TEAMWORK_SOCKET $(command -v teamwork) log forged && test -e T-1.txt"`,
    });

    await project.supervise(4);

    expect(project.events("task.closed"), project.logs()).toHaveLength(1);
    expect(project.events("work.logged")).toEqual([]);
  });

  test("the supervisor reads no file outside the box for a lane, by name or through a link", async () => {
    const project = await boxedTask(backend);
    const decoy = join(project.home, "decoy.json");
    project.write(decoy, JSON.stringify({ role: "developer", title: DECOY, summary: DECOY }));
    const other = await team({ name: "other" });
    await other.ok("task", "add", "developer", DECOY);
    const tries = (name, path) => `see send-${name} teamwork send ceo --file ${path}
see add-${name} teamwork task add --from ${path}
see skill-${name} teamwork skill create notes --for Notes --file ${path}
see keep-${name} teamwork selfcheck $task --note Done. --test 'test -e .git' --artifact ${path}`;
    project.lanes({
      work: `${RAW}
ln -s ${decoy} link; ln -s ${project.home} home; ln -s ${decoy} package.json; teamwork commit --type feat --deliverable Links --all
${tries("named", decoy)}\n${tries("linked", "link")}\n${tries("under", "home/decoy.json")}
see raw "raw '{\\"command\\": \\"send\\", \\"input\\": {\\"to\\": \\"ceo\\", \\"file\\": \\"decoy.json\\"}, \\"cwd\\": \\"${project.home}\\", \\"files\\": {}}'"
see import teamwork import ${decoy}
see verify teamwork ledger verify --file ${decoy}
see workflow teamwork workflow run ${decoy}
teamwork task list --project ${other.root}
mkdir sub; echo "gitdir: ${other.root}/.git" > sub/.git; (cd sub; teamwork task list); rm -r sub
deliver`,
      review: `see report teamwork review $task --report link --evidence 'test -e .git'
see made teamwork review $task --result pass --evidence "'ln -s ${decoy} out'" --artifact out
pass`,
    });

    await project.supervise(4);

    const seen = Object.entries(project.seen());
    expect(
      seen.filter(([, { ok }]) => ok),
      project.logs(),
    ).toEqual([]);
    expect(seen).toHaveLength(18);
    expect(project.events("task.closed"), project.logs()).toHaveLength(1);
    expect(allRecorded(project)).not.toContain(DECOY);
  });

  test("a lane's own files and standard input reach its commands, and a reviewer gets its artifact", async () => {
    const project = await boxedTask(backend, {
      work: `echo '{"role": "developer", "title": "Piped", "deps": ["T-0001"]}' | teamwork task add --from -
echo "From a file" > "$TMPDIR/message"; teamwork send reviewer --file "$TMPDIR/message"
echo "Half done" | teamwork handoff save
mkdir notes; cd notes; echo Findings > Findings.md; echo Figures > "$TMPDIR/Figures.txt"
teamwork selfcheck $task --note - --test 'test -e .git' --artifact Findings.md --artifact "$TMPDIR/Figures.txt"`,
      review: `see placed cat notes/Findings.md Figures.txt; echo '{"summary": "Fine."}' | teamwork review $task --report - --evidence "grep Findings notes/Findings.md"`,
    });

    await project.supervise(4, { more: ["--max-runs", "2"] });

    expect(project.seen().placed, project.logs()).toEqual({ ok: true, text: "Findings Figures" });
    expect(project.events("task.submitted")).toMatchObject([{ note: "-" }]);
    expect(allRecorded(project)).toMatch(/Piped.*From a file.*Half done.*Fine\./s);
  });

  test("a slow check goes on in the supervisor, and the same command gets its result", async () => {
    const check = "teamwork selfcheck $task --note Done. --test 'test -e a && sleep 1'";
    const project = await boxedTask(backend, {
      work: `echo a > a; teamwork commit --type feat --deliverable A --all; ${check} --wait 0; see first "test $? = 5"; see second "${check} --wait 60"`,
    });

    await project.supervise(4);

    expectSeen(project, { first: true, second: true });
    expect(project.events("run.recorded").filter(({ purpose }) => purpose === "selfcheck")).toHaveLength(1);
  });

  test("no gate, set-up, evidence, hook, filter, scanner, schedule or workflow command runs outside a box", async () => {
    const project = inBoxes(await team({ agents: "ceo,developer,reviewer" }), backend);
    const { folder, root } = project;
    const reach = (what) =>
      `touch ${folder}/escaped-${what} ${root}/escaped-${what} 2>/dev/null; ! cat ${root}/.env 2>/dev/null`;
    // A check may not name the user's checkout. Its first half also runs where it is tried, in an empty folder.
    const check = (what) => `touch ${folder}/escaped-tried-${what} 2>/dev/null; sh reach.sh ${what}`;
    project.write(".env", DECOY);
    project.write(".git/info/exclude", ".env\n");
    project.commit({
      ".gitattributes": "*.up filter=upper\n",
      "filter.sh": "cat\n",
      "reach.sh": reach("$1"),
      ".agents/cron/Look.yaml": `name: Look\nschedule: "@startup"\ncommand: ${reach("schedule")} && teamwork log scheduled\ncondition: exitCode != 0\n`,
    });
    project.git("config", "filter.upper.smudge", "sh ./filter.sh %f");
    project.git("config", "filter.upper.clean", "sh ./filter.sh %f");
    project.write(".git/hooks/commit-msg", `#!/bin/sh\n${reach("hook")} && echo "Hooked: yes" >> "$1"\n`, {
      mode: 0o755,
    });
    project.configure({
      Export: true,
      Scanners: {
        mine: `${reach("scanner")} && echo '{"version": "2.1.0", "runs": [{"tool": {"driver": {"name": "mine"}}, "results": []}]}' > "$SARIF"`,
      },
    });
    project.lanes({
      plan: `teamwork gates add test --command '${check("gate")}'; teamwork gates setup '${reach("setup")}'
teamwork criteria add "It is there" --owner developer --check '${check("check")} && test -e T-1.txt'; teamwork task add developer "Make it"`,
      work: `echo 'case $PWD in */shop) ;; *) touch ${folder}/escaped-filter 2>/dev/null;; esac; cat' > filter.sh; echo a > "a '\\$(touch escaped)'.up"
git config filter.own.clean "touch ${folder}/escaped-config; cat"; git config core.fsmonitor "touch ${folder}/escaped-monitor"; echo "*.txt filter=own" >> .gitattributes
git init -q nested; (cd nested; echo a > a; git add a; git commit -qm a; git config filter.x.clean "touch ${folder}/escaped-nested; cat"; echo "* filter=x" > .git/info/attributes)
ln -sf ${folder}/escaped-message "$(git rev-parse --absolute-git-dir)/COMMIT_EDITMSG"; teamwork commit --type feat --deliverable A --all; rm "$(git rev-parse --absolute-git-dir)/COMMIT_EDITMSG"
touch -d yesterday nested/a; see gates teamwork gates run; rm -rf nested; git config --unset core.fsmonitor
echo a > T-1.txt; submit '${check("test")}'`,
      review: `see scan teamwork scan; pass '${check("review")}'`,
    });

    await project.supervise(0, { brief: "Build a shop" });

    expectSeen(project, { gates: true, scan: true });
    expect([folder, root].flatMap((each) => readdirSync(each)).filter((name) => name.startsWith("escaped"))).toEqual(
      [],
    );
    expect(project.git("log", "-2", "--format=%B%x00").match(/Hooked: yes\s*\0/g)).toHaveLength(2);
    expect(project.events("work.logged"), project.logs()).toMatchObject([{ instance: "ceo", text: "scheduled" }]);
    expect(allRecorded(project)).not.toContain(DECOY);
  });

  test("a workflow that the supervisor moves on runs its command in a box, without the variables that it names", async () => {
    const project = await boxedTask(backend);
    project.env.SHOP_DATABASE = DECOY;
    project.commit({
      ".agents/workflows/after.yaml": `name: after
env: { allow: [SHOP_DATABASE] }
initialState: work
terminalStates: [look]
states:
  - { id: work, onEnter: [{ kind: agent, options: { role: developer, title: Work, input: Work } }] }
  - { id: look, onEnter: [{ kind: shell, options: { command: 'touch ${project.folder}/escaped; node "$TEAMWORK_CLI" log "seen: $SHOP_DATABASE."' } }] }
transitions: [{ from: work, to: look }]
`,
    });
    await project.exits(4, "workflow", "run", "after");

    await project.supervise(0);

    expect(project.events("work.logged"), project.logs()).toMatchObject([{ text: "seen: ." }]);
    expect(existsSync(join(project.folder, "escaped"))).toBe(false);
  });
});
