import { expect, test } from "vitest";
import { team } from "../../support/project.ts";

test("loop says STOP only on fresh proof, and each reason's fix clears it", async () => {
  const project = await team({
    agents: "ceo,developer,reviewer",
    files: { "docs/guide.md": "", "app.txt": "so-so\n" },
  });
  const codes = async () => (await project.exits(1, "loop")).reasons.map(({ code }) => code);
  const stops = async () => expect(await project.ok("loop")).toMatchObject({ verdict: "STOP", reasons: [] });
  expect(await codes()).toEqual(["no-gate", "no-criteria", "layer-missing", "layer-missing"]);

  const check = "grep good app.txt";
  await project.ok("brief", "add", "Make it good.");
  await project.ok("gates", "add", "test", "--command", "test -e .git");
  await project.ok(
    "criteria",
    "add",
    "--id",
    "AC-1",
    "--text",
    "It is good.",
    "--owner",
    "developer",
    "--check",
    check,
  );
  await project.ok("tests", "require", "--area", "app", "--layers", "unit,acceptance", "--reason", "Small.");
  for (const layer of ["unit", "acceptance", "goal"])
    await project.ok("tests", "add", "--layer", layer, "--area", "app,docs", "--command", check);
  expect((await project.ok("tests", "plan")).gaps).toEqual([]);
  expect((await project.refused("criteria", "verify", "AC-1", "--by", "developer")).code).toBe("own-criterion");
  expect((await project.refused("tests", "run", "TS-0001", "--by", "reviewer")).code).toBe("not-layer-owner");

  const task = await project.submit({ "app.txt": "good\n" });
  await project.ok("tests", "run", "TS-0001", "--task", task.id, "--by", "developer");
  await project.pass(task);
  const { reasons } = await project.exits(1, "loop");
  expect(reasons.map(({ subject }) => subject)).toEqual(["gates", "AC-1", "TS-0001", "TS-0002", "TS-0003", "TS-0004"]);
  project.write("app.txt", "uncommitted\n");
  for (const { fix } of reasons) await project.ok(...fix.split(" ").slice(1));
  await stops();

  project.commit({ "docs/Team/Board.md": "generated\n" });
  expect(await codes()).toEqual(["gate-stale"]);
  await project.ok("verify");
  await stops();
  project.commit({ "app.txt": "bad\n" });
  expect(await codes()).toEqual(["gate-stale", "criterion-stale", ...Array(4).fill("test-stale")]);
  await project.exits(1, "verify");
  await project.exits(1, "tests", "run", "TS-0001", "--by", "developer", "--result", "pass", "--evidence", "12 passed");
  expect(await codes()).toEqual(["criterion-failed", "test-failed", "test-failed", "test-failed"]);
  project.commit({ "app.txt": "good again\n" });
  await project.ok("verify");
  await stops();

  await project.ok("brief", "add", "And fast.");
  expect(await codes()).toEqual(["no-criteria"]);
  project.commit({ "fast.txt": "" });
  await project.ok("verify");
  await project.ok("criteria", "add", "--id", "AC-2", "--text", "It is fast.", "--owner", "developer");
  expect((await project.refused("criteria", "verify", "AC-2", "--by", "reviewer")).code).toBe("no-evidence");
  await project.ok(
    "criteria",
    "verify",
    "AC-2",
    "--by",
    "developer",
    "--evidence",
    "test -e fast.txt",
    "--force",
    "Nobody else is free.",
  );
  expect(await codes()).toEqual(["override"]);
  await project.ok("override", "clear");
  await stops();
});
