import { cannotAnswer, Exit } from "../failure.ts";
import { folderOf } from "../project/choose-team.ts";
import { locateProject } from "../system/git/locate.ts";
import { count, lines, oneLine } from "../text.ts";
import { bareCommand, f } from "./core/command.ts";
import { pagedLines } from "./parts/paged-text.ts";

bareCommand({
  name: "links",
  summary: "Check relative links, anchors, malformed URLs and back-links among docs/Team in this checkout, offline",
  access: { effect: "reads", who: "anyone", from: "mcp" },
  needsNoTeam: true,
  input: () => ({ limit: f.limit() }),
  async runBare(_, caller) {
    const folder = folderOf(caller);
    const project = locateProject(folder);
    if (!project) throw cannotAnswer("no-repository", `${folder} is not in a git repository.`, "Run `teamwork init`.");
    return (await import("../delivery/checks/links.ts")).checkLinks(project.checkout);
  },
  exit: ({ problems }) => (problems.length === 0 ? Exit.yes : Exit.no),
  text: ({ files, links: total, problems }, { limit }) =>
    lines(
      pagedLines(problems, limit, ({ file, line, message }) => `${oneLine(file)}:${line}: ${message}`),
      `${count(problems.length, "problem")} in ${count(total, "link")} of ${count(files, "file")}.`,
    ),
});
