import { VIEW_NAMES } from "../../engine/frontends/web/data/catalog.ts";
import type { Call } from "./tour.ts";

/**
 * Uses the board of a team that has taken the tour. Each view is read just after a change, so that nothing that the
 * server remembered answers for it.
 */
export async function tourBoard(
  url: string,
  call: Call,
  timed: (name: string, ms: number) => void,
  rounds: number,
): Promise<void> {
  const ask = async (name: string, path: string, query: object, body?: object) => {
    const address = new URL(url);
    address.pathname = `/api/${path}`;
    for (const [key, value] of Object.entries(query)) address.searchParams.set(key, value);
    const started = performance.now();
    const answer = await fetch(address, body && { method: "POST", body: JSON.stringify(body) });
    const text = await answer.text();
    timed(name, performance.now() - started);
    if (!answer.ok) throw new Error(`${name}: ${text}`);
    return JSON.parse(text);
  };
  const act = (command: string, input: object) => ask(command, "actions", {}, { command, input });
  const landed = (await call("archive", { limit: 0 })).tasks.find(
    ({ mergeCommit }: { mergeCommit?: string }) => mergeCommit,
  );
  const { id } = landed;
  const { criterion } = await call("criteria add", { text: "It shows.", owner: "developer", check: "test -e .git" });
  const { runId } = await call("workflow run", { file: "sign-off" });
  const { ranges, files } = await ask("view diff", "views/diff", { id });
  const queries: Record<string, object> = {
    brief: { id: "1" },
    report: { id: "1" },
    lane: { id: "developer-1" },
    transcript: { id: "developer-1" },
    proof: { id: criterion.id },
    task: { id },
    diff: { id },
    patch: { ...ranges[0], path: files[0].path },
    output: { id: landed.runs[0] },
    workflow: { id: runId },
    verification: { again: "yes" },
  };
  for (let round = 0; round < rounds; round++) {
    const { task } = await act("task add", { role: "developer", title: `From the board ${round}` });
    const { question } = await call("ask", { text: "Now?", option: ["yes", "no"], recommend: "yes" });
    await act("answer", { id: question.id, text: "yes" });
    const { redline } = await call("redline record", { text: "It cannot be undone." }, "developer-1");
    await act("redline close", { id: redline.id, reason: "It can." });
    for (const command of ["stop", "start"]) await act(command, { agent: "tester" });
    for (const [at, view] of VIEW_NAMES.filter((name) => name !== "panel").entries()) {
      await act("task set", { task: task.id, priority: `P${at % 2}` });
      await ask(`view ${view}`, `views/${view}`, queries[view] ?? {});
    }
  }
}
