import { join } from "node:path";
import { missingDocuments, staleInstructions } from "../agents/install/agents-md.ts";
import { writeUserFile } from "../agents/install/user-file.ts";
import { Exit } from "../failure.ts";
import { folderOf } from "../project/choose-team.ts";
import { locateProject, realFolder } from "../system/git/locate.ts";
import { bareCommand, f } from "./core/command.ts";

bareCommand({
  name: "agents-md",
  summary: "Write or refresh the team's block in AGENTS.md, and lead a CLAUDE.md or GEMINI.md to it",
  access: { effect: "changes", who: "anyone", from: "mcp" },
  needsNoTeam: true,
  input: () => ({
    docs: f.flag("also start each docs/Team document that is missing"),
    check: f.flag("write nothing, and exit 1 if anything is out of date"),
  }),
  runBare({ docs, check = false }, caller) {
    const folder = folderOf(caller);
    const checkout = locateProject(folder)?.checkout ?? realFolder(folder);
    const pages = [...staleInstructions(checkout), ...(docs ? missingDocuments(checkout) : [])];
    if (!check) for (const { path, text } of pages) writeUserFile(join(checkout, path), text);
    return { checkout, files: pages.map(({ path }) => path), written: !check };
  },
  exit: ({ files, written }) => (written || files.length === 0 ? Exit.yes : Exit.no),
  text({ files, written }, { docs }) {
    if (files.length === 0) return "AGENTS.md is up to date.";
    if (!written) return `Out of date: ${files.join(", ")}.\nRun \`teamwork agents-md${docs ? " --docs" : ""}\`.`;
    return `Wrote ${files.join(", ")}.\nCommit what changed, as \`teamwork repo\` does: a lane's worktree holds only what is committed.`;
  },
});
