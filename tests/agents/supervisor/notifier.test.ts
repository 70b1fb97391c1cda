import { expect, onTestFinished, test } from "vitest";
import { Notifier } from "../../../engine/agents/supervisor/notifier.ts";
import { openTeam } from "../../../engine/delivery/open-team.ts";
import { Session } from "../../../engine/project/session.ts";
import { team } from "../../support/project.ts";

test("notices of one kind that come at once each reach NotifyCommand", async () => {
  const project = await team();
  project.configure({ NotifyCommand: "cat >> told" });
  const caller = { cwd: project.root, env: project.env };
  const opened = await openTeam(caller);
  onTestFinished(() => opened.close());
  const notifier = new Notifier(new Session(opened, caller));
  const texts = [..."abcdefghijkl"];

  await Promise.all(texts.map((text) => notifier.notify("wait", text)));

  expect(project.read("told").trim().split("\n").sort()).toEqual(texts);
});
