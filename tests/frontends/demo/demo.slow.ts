import { expect, test } from "vitest";
import { Project } from "../../support/project.ts";

test("the demo reaches STOP from an empty folder, and says that its lanes are scripted", async () => {
  const { exit, stdout, stderr } = await new Project().run("demo", {
    env: { TEAMWORK_AGENT: "developer-9", CLAUDECODE: "1" },
  });

  expect(stderr).toBe("");
  expect(exit).toBe(0);
  expect(stdout).toContain("scripted");
  expect(stdout).toContain("(claimed: 2 passed)");
  expect(stdout).toContain("T-0001 failed its self-check");
  expect(stdout).toContain("fails T-0002: A negative tip is accepted.");
  expect(stdout).toMatch(/submits T-0002, which lowers the bar: gate test: the base's version failed/);
  expect(stdout).toMatch(/Look at this first.*T-0003.*changed test\/money.test.js, and reviewer-. accepted/s);
  expect(stdout).toContain("It fails the gates once merged with main.");
  expect(stdout).toMatch(/^STOP after .* 4 tasks landed/m);
});
