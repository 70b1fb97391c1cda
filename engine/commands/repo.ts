import { commitOwnFiles } from "../project/own-files.ts";
import { some } from "../text.ts";
import { command } from "./core/command.ts";

command({
  name: "repo",
  summary: "Commit the team's own files on the base, if any changed",
  access: { effect: "changes", who: "anyone", from: "mcp" },
  run: async (_, { team, base }) => ({
    committed: await commitOwnFiles(team.project, base.name, "docs: update the team's files\n"),
  }),
  text: ({ committed }) =>
    committed.length > 0 ? `Committed ${some(committed, 10)}.` : "None of the team's files has changed.",
});
