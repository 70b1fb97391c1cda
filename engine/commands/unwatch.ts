import { decideUnwatch } from "../team/workflows/watches.ts";
import { oneLine, some } from "../text.ts";
import { command } from "./core/command.ts";
import { viewerField } from "./runs.ts";
import { requireViewer, runField, runNameOf, runsNamed } from "./watch.ts";

command({
  name: "unwatch",
  summary: "Take a watched run, or a name that you wait for, off your list",
  access: { effect: "records", who: "anyone", from: "box" },
  args: ["run"],
  input: () => ({ run: runField(), for: viewerField() }),
  async run({ run: typed, for: given }, session) {
    const viewer = requireViewer(session, given);
    const named = runsNamed(session, runNameOf(session, typed)).map(({ runId }) => runId);
    const { unwatched } = await session.decide(({ state }) => decideUnwatch(state, viewer, typed, named));
    return { viewer, unwatched };
  },
  text: ({ unwatched }) => `No longer watching ${oneLine(some(unwatched), 500)}.`,
});
