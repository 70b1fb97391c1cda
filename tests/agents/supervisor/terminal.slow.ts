import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { findProgram } from "../../../engine/system/process/programs.ts";
import { shellWord } from "../../../engine/text.ts";
import { CLI } from "../../support/project.ts";
import { scripted, until } from "./scripted.ts";

test.runIf(findProgram("tmux", process.env))(
  "on a terminal it shows live lanes, and asks each question in its time",
  async () => {
    const project = await scripted({
      plan: `if first asked; then teamwork ask "Which colour?" --option Red --option Blue; exit; fi
teamwork gates add test --command 'test -e .git'
teamwork criteria add "It looks right" --owner developer --manual
sleep 1
teamwork task add developer "Make it"`,
      work: "await go; deliver",
    });
    const tmux = (...args) =>
      execFileSync("tmux", ["-S", join(project.folder, "tmux"), ...args], {
        cwd: project.root,
        env: project.env,
        encoding: "utf8",
      });
    const screen = () => tmux("capture-pane", "-p");
    const run = [process.execPath, CLI, "run", "Build a shop", ...project.host].map(shellWord).join(" ");
    tmux("new-session", "-d", "-x", "120", "-y", "150", `${run}; echo "exit $?"; sleep 120`);
    onTestFinished(() => void tmux("kill-session"));

    await until(() => /2\. Blue\nYour answer/.test(screen()));
    tmux("send-keys", "2", "Enter");
    await until(() => /developer-1 +running +work T-0001/.test(screen()));
    expect(screen()).not.toContain("1. yes");
    project.note("go");
    await until(() => screen().includes("1. yes"));
    tmux("send-keys", "yes", "Enter");
    await until(() => /^exit \d/m.test(screen()));

    expect(screen()).toMatch(/Q-0001 is answered: Blue.*# STOP: Build a shop.*exit 0/s);
    expect(screen()).not.toMatch(/ running /);
  },
);
