import { changedInstructions } from "../agents/install/agents-md.ts";
import { requireChecksPassWithFiles } from "../delivery/checks/own-commit.ts";
import { commitOwnFiles } from "../project/own-files.ts";
import { requireMayCommitOnBase } from "../team/audit/export.ts";
import { lines, some } from "../text.ts";
import { command } from "./core/command.ts";

command({
  name: "repo",
  summary: "Commit the team's own files on the base, if any changed and the gates pass with them",
  access: { effect: "runs", who: "anyone", from: "mcp" },
  async run(_, caller) {
    const session = caller.on(undefined);
    const admit = async (files: string[]): Promise<void> => {
      requireMayCommitOnBase(session.turn());
      await requireChecksPassWithFiles(session, files);
    };
    const { project } = session.team;
    const { own: also, mixed } = await changedInstructions(project.root);
    const change = { type: "docs", summary: "update the team's files" } as const;
    return { committed: await commitOwnFiles(project, session.settings, change, { also, admit }), left: mixed };
  },
  text: ({ committed, left }) =>
    lines(
      committed.length > 0 && `Committed ${some(committed, 10)}.`,
      left.map((path) => `${path} has changes of your own beside the team's block, so commit it yourself.`),
    ) || "None of the team's files has changed.",
});
