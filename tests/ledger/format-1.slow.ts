import { expect, test } from "vitest";
import { script } from "../agents/supervisor/scripted.ts";
import { releasedTeam } from "./format-1.ts";

test("a team that version 0.1.0 left with work in flight carries on to STOP, and loses none of it", async () => {
  const project = script(releasedTeam(), {
    work: `case $task in
      T-0004) echo "1 High Street" > address.txt ;;
      T-0005) echo "Tea in $SHOP_CURRENCY" > sign.txt ;;
    esac; submit`,
  });
  // It reaches a lane only through the `PassEnv` that was edited into Settings.json.
  project.env.SHOP_CURRENCY = "euros";
  const before = project.read(project.tree("Ledger.jsonl"));
  const landed = project.git("rev-parse", "main");

  await project.ok("answer", "Q-0001", "Loose");
  await project.supervise(0);

  expect(await project.ok("loop")).toMatchObject({ verdict: "STOP" });
  const files = ["hours", "stock", "orders", "address", "sign"].map((name) => project.git("show", `main:${name}.txt`));
  expect(files).toEqual(["9 to 5", "Green: 12\nBlack: 7", "Order more black.", "1 High Street", "Tea in euros"]);
  expect(project.runs().filter((run) => run.endsWith("T-0002"))).toEqual(["reviewer-1 review T-0002"]);
  expect(project.read(project.tree("Ledger.jsonl")).slice(0, before.length)).toBe(before);
  expect(project.git("rev-parse", "main~4")).toBe(landed);
  expect((await project.run("ledger", "verify")).stdout).toMatch(/^Intact: .* 5 commit trailers checked/);
  await project.ok("audit");
});
