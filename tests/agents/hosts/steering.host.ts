import { expect, onTestFinished, test } from "vitest";
import { open, press, region, sees } from "../../frontends/web/browser.ts";
import { serve } from "../../frontends/web/served.ts";
import { until } from "../supervisor/scripted.ts";
import { steps } from "./model.ts";
import { HOSTS, useHost } from "./rig.ts";
import { assignmentOf, deliver, logsOf, pass, withTasks } from "./runs.ts";

const REPORTS_COST = ["claude", "pi", "opencode"];

test.each(HOSTS)(
  "%s is started from the board, reads a message during its run, and its cost reaches Usage",
  { timeout: 300_000 },
  async (name) => {
    const project = await withTasks();
    const heard = [];
    await useHost(project, name, (request) => {
      const assignment = assignmentOf(request);
      if (assignment !== "T-0001")
        return assignment.startsWith("review") ? steps(pass("T-0001"))(request) : { say: "Nothing." };
      const last = request.results.at(-1) ?? "";
      heard.push(last);
      // It runs no `teamwork` command before it is told to.
      const [told] = /teamwork inbox \S+ --ack/.exec(last) ?? [];
      if (told && !last.includes("From user")) return { run: told };
      if (last.includes("From user")) return { run: deliver("T-0001") };
      return heard.some((each) => each.includes("From user"))
        ? { say: "Done." }
        : { run: `sleep 1; echo step ${heard.length}` };
    });
    onTestFinished(() => project.run("down"));
    const { url } = await serve(project);
    const { page } = await open(url);

    await press(page, "Start the team");
    await page.getByLabel("Host").selectOption(name);
    await press(page.getByRole("dialog"), "Start");
    await region(page, "Lanes").getByRole("link", { name: "developer-1" }).click();
    await until(async () => (await page.getByRole("log").getByText("step 1").count()) > 0);
    await page.getByLabel("Your message to developer-1").fill("Be brief.");
    await press(page, "Send");
    await until(() => project.events("task.closed").length === 1);
    await project.ok("down");
    expect(heard.join("\n"), logsOf(project)).toMatch(/From user.*\n +Be brief\./);

    const runs = project.events("lane.ended").filter(({ task }) => task);
    const usd = runs.reduce((sum, run) => sum + (run.usd ?? 0), 0);
    expect([runs.length, usd > 0]).toEqual([2, REPORTS_COST.includes(name)]);
    await page.getByRole("link", { name: "Usage" }).click();
    const cell = region(page, "By task")
      .getByRole("row", { name: /T-0001/ })
      .getByRole("cell")
      .last();
    await sees(region(page, "By task"), "T-0001");
    if (usd > 0) expect(Number((await cell.textContent()).slice(1))).toBeCloseTo(usd, usd < 0.01 ? 3 : 1);
    else expect(await cell.textContent()).toBe("unknown");
  },
);
