import { expect, onTestFinished, test } from "vitest";
import { BY_NAME, until } from "../../agents/supervisor/scripted.ts";
import { BACKENDS, expectSeen, inBoxes } from "../../sandbox/boxed.ts";
import { Cluster } from "../../support/cluster.ts";
import { joined, sharedTeam } from "./clones.ts";

test("two machines take two briefs to STOP in sandboxes, from which the database cannot be reached", async () => {
  const cluster = await Cluster.create();
  onTestFinished(() => cluster.remove());
  const lanes = {
    plan: BY_NAME.plan,
    work: `see address 'env | grep postgres:'; see database 'echo > /dev/tcp/127.0.0.1/${cluster.port}'
      name=$(printf '%s\\n' "$packet" | sed -n 's/^Goal: Make //p'); echo "$task" > "$name"
      see commit teamwork commit --type feat --deliverable "$name" --all; submit`,
    review: `pass "grep -qx $task cart || grep -qx $task till"`,
  };
  const first = await sharedTeam(cluster.database(), { agents: "ceo,developer,reviewer" });
  const second = await joined(first);
  const [leading, working] = [first, second].map((project) => inBoxes(project, BACKENDS[0], lanes));
  onTestFinished(({ task }) => {
    if (task.result.state === "fail") console.log(leading.logs(), working.logs());
  });

  await leading.ok("up", "Add cart", "--branch", "one", "--agents", "ceo,reviewer-1", ...leading.flags());
  await working.ok("up", "Add till", "--branch", "two", "--agents", "developer-1", ...working.flags());
  await until(async () => (await working.ok("brief", "list")).briefs.every(({ status }) => status === "finished"));

  expectSeen(working, { address: false, database: false, commit: true });
  const filesOn = (branch) => first.git("diff", "--name-only", "main", branch, { cwd: first.remote });
  expect([filesOn("one"), filesOn("two")]).toEqual(["cart", "till"]);
  expect(leading.events("supervisor.started").map(({ sandbox }) => sandbox)).not.toContain("none");

  first.git("merge", "-q", "--no-edit", "one");
  await until(async () => (await working.ok("brief", "list")).briefs[0].status === "merged");
  await until(() => second.git("ls-files").includes("cart"));
  await Promise.all([leading.ok("down"), working.ok("down")]);
}, 300_000);
