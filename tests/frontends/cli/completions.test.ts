import { execFileSync } from "node:child_process";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { Project } from "../../support/project.ts";

/** A script that prints what the shell would offer after these words. zsh completes only at a terminal. */
const ASK = {
  bash: (line) => `COMP_WORDS=(${line} ''); COMP_CWORD=${line.split(" ").length}; _teamwork; echo "\${COMPREPLY[@]}"`,
  zsh: (line) => `words=(${line} ''); CURRENT=$#words; _teamwork`,
  fish: (line) => `complete -C '${line} '`,
};
const STAND_INS = { zsh: 'compdef() { :; }; compadd() { echo "$@"; }; ' };

for (const [shell, ask] of Object.entries(ASK)) {
  const installed = existsSync(join(process.env.TEAMWORK_TESTS_ROOT, "tools", shell));
  test.runIf(installed)(`${shell} completes nouns, verbs, flags and choices`, async () => {
    const project = new Project();
    project.write("script", (await project.run("completions", shell)).stdout);
    const offers = (line) =>
      execFileSync(shell, ["-c", `${STAND_INS[shell] ?? ""}source ./script; ${ask(line)}`], {
        cwd: project.root,
        env: project.env,
        encoding: "utf8",
      }).split(/\s+/);

    expect(offers("teamwork")).toEqual(expect.arrayContaining(["task", "loop", "--json"]));
    expect(offers("teamwork --by ceo task")).toEqual(expect.arrayContaining(["add", "next"]));
    expect(offers("teamwork task add")).toEqual(expect.arrayContaining(["developer", "--no-review"]));
    expect(offers("teamwork task set T-0001 --priority")).toContain("P0");
    expect(offers("teamwork ask")).toEqual(expect.arrayContaining(["list", "--recommend"]));
    expect(offers("teamwork ask list")).not.toContain("--recommend");
  });
}
