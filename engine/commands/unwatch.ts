import { cannotAnswer } from "../failure.ts";
import { oneLine, some } from "../text.ts";
import { command } from "./core/command.ts";
import { requireViewer, runsNamed, watchedBy, watchFields } from "./watch.ts";

command({
  name: "unwatch",
  summary: "Take a watched run off your list",
  access: { effect: "records", who: "anyone", from: "box" },
  args: ["run"],
  input: watchFields,
  async run({ run: typed, for: given }, session) {
    const viewer = requireViewer(session, given);
    const watched = watchedBy(session, viewer);
    const unwatched = watched.includes(typed) ? [typed] : runsNamed(session, typed, (id) => watched.includes(id));
    if (unwatched.length === 0) {
      const message = `${oneLine(viewer, 80)} watches no run with the id, label or folder ${oneLine(typed, 80)}.`;
      throw cannotAnswer("not-watched", message, "Run `teamwork runs --all`.");
    }
    await session.commit(() => [{ type: "run.unwatched", key: viewer, runs: unwatched }]);
    return { viewer, unwatched };
  },
  text: ({ unwatched }) => `No longer watching ${some(unwatched)}.`,
});
