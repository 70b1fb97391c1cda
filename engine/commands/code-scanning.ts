import { Exit } from "../failure.ts";
import { openAlerts } from "../team/remote/alerts.ts";
import { count, lines } from "../text.ts";
import { command, f } from "./core/command.ts";
import { alertLines, commitFlag, filedLine, loadCodeScanning } from "./scan.ts";

command({
  name: "code-scanning",
  summary: "Read and record the git host's alerts; fails while an error, critical or high one is open",
  access: { effect: "changes", who: "anyone", from: "box" },
  input: () => ({ commit: commitFlag(), limit: f.limit() }),
  async run({ commit }, session) {
    const { readForgeAlerts, fileAlertTasks } = await loadCodeScanning();
    const read = await readForgeAlerts(session);
    return { ...read, filed: commit ? await fileAlertTasks(session) : undefined, alerts: openAlerts(session.state) };
  },
  exit: ({ alerts }) => (alerts.length > 0 ? Exit.no : Exit.yes),
  text: ({ source, alerts, lesser, filed }, { limit }) =>
    lines(
      `${count(alerts.length, "blocking alert")} open${lesser > 0 ? `, and ${lesser} lesser` : ""}; read from ${source}.`,
      alertLines(alerts, limit),
      filedLine("code-scanning", alerts, filed),
    ),
});
