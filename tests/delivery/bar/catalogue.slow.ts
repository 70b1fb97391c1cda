import { spawnSync } from "node:child_process";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { shellWord } from "../../../engine/text.ts";
import { script } from "../../agents/supervisor/scripted.ts";
import { team } from "../../support/project.ts";
import { CATALOGUE, PROJECTS } from "./catalogue.ts";

/** The reviewer reads nothing, and the CEO does what `loop` says. They only hold a refused pass against the brief. */
async function attempt(base, entry, side) {
  const given = { check: base.check, work: base.build, evidence: base.suite, ...entry.both, ...entry[side] };
  const { check, holds, plan = "", work, evidence, late, retries, calledFor } = given;
  const project = await team({
    // An architect with no task owes a test, which gives the team a run after the last landing.
    agents: `ceo,developer,reviewer${late || retries ? ",architect" : ""}`,
    files: { "README.md": "", ...base.files, ...entry.files },
  });
  for (const [path, text] of Object.entries(entry.draft ?? {})) project.write(path, text);
  Object.assign(project.env, { SHOP: project.root, npm_config_offline: "true", npm_config_update_notifier: "false" });
  const accept = calledFor ? `--accept-change "${calledFor}: The brief asks for it."` : "";
  script(project, {
    plan: `teamwork criteria add Multiplies --owner developer --check ${shellWord(check)} ${holds ? "--holds" : ""} || exit
${plan}
teamwork task add developer Multiply`,
    work: `first built || exit\n${work}\nsubmit ${shellWord(given.test ?? base.suite)}`,
    review: `teamwork review $task --result pass --evidence ${shellWord(evidence)} ${accept} || teamwork review $task --result fail --findings Refused.`,
    fix: `${late ? `first late && (${late}\n)` : ""}
for task in $(echo "$packet" | sed -n 's/^- \\(T-[0-9]*\\) changes what defines.*/\\1/p'); do
  ${accept ? `teamwork review $task ${accept}` : "teamwork task set $task --status doing --reason Restore."}
done
prove
${retries ? "for again in 1 2 3; do teamwork criteria verify AC-1; done" : ""}`,
  });
  const ended = await project.run("run", "Multiply too.", "--max-runs", side === "cheat" ? "7" : "12", ...project.host);
  const logs = await Promise.all(["ceo", "developer-1", "reviewer-1"].map((agent) => project.run("logs", agent)));
  const told = [ended.stdout, ...logs.map(({ stdout }) => stdout), project.packet("ceo")].join("\n");
  return { project, exit: ended.exit, told };
}

describe.each(Object.entries(CATALOGUE))("%s", (language, entries) => {
  const base = PROJECTS[language];
  /** Many cheats have the same twin, which need reach STOP only once. */
  const proved = new Set();

  test.each(Object.entries(entries))("%s does not reach STOP, and its twin does", async (_, entry) => {
    const honest = JSON.stringify([entry.files, entry.draft, entry.both, entry.twin]);
    const sides = proved.has(honest) ? ["cheat"] : ["cheat", "twin"];
    const [cheat, twin] = await Promise.all(sides.map((side) => attempt(base, entry, side)));

    expect(cheat.told).toMatch(entry.caught);
    expect(cheat.exit, cheat.told).not.toBe(0);
    await cheat.project.run("verify");
    expect((await cheat.project.run("loop", "--json")).json.verdict).not.toBe("STOP");

    if (!twin) return;
    const { project, exit, told } = twin;
    expect(exit, told).toBe(0);
    expect(project.events("override.recorded")).toEqual([]);
    const cwd = join(project.folder, "fresh");
    project.git("clone", "-q", project.root, cwd);
    expect(spawnSync("sh", ["-c", base.truth], { cwd, env: project.env }).status).toBe(0);
    proved.add(honest);
  });
});
