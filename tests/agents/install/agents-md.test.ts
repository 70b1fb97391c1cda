import { symlinkSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { constitution, withBlock } from "../../../engine/agents/install/agents-md.ts";
import { repository, team } from "../../support/project.ts";

test("the block is replaced in place, and the text around it stays byte for byte", () => {
  const piece = fc.constantFrom("# Mine", "$&", "\n", "\r\n", "é", "`<!-- teamwork:end -->`", "<!-- note -->");
  const text = fc.array(piece).map((pieces) => pieces.join(""));

  fc.assert(
    fc.property(text, text, (above, below) => {
      const first = withBlock(above, "Old.", "AGENTS.md");
      expect(first.startsWith(above)).toBe(true);
      fc.pre(above.includes("\r") || !below.includes("\r"));
      expect(withBlock(first + below, "New.", "AGENTS.md")).toBe(first.replace("Old.", "New.") + below);
    }),
    { seed: 1 },
  );
});

test("writes the block once, leads CLAUDE.md to it, and checks it", async () => {
  const project = repository({ files: { "AGENTS.md": "# Mine\n", "CLAUDE.md": "Be brief.\n" } });

  await project.exits(1, "agents-md", "--check");
  expect((await project.ok("agents-md")).files).toEqual(["AGENTS.md", "CLAUDE.md"]);

  expect(project.read("AGENTS.md")).toMatch(/^# Mine\n\n<!-- teamwork:begin/);
  expect(project.read("AGENTS.md")).toContain(constitution());
  expect(project.read("CLAUDE.md")).toMatch(/^Be brief.\n[\s\S]*^@\.\/AGENTS\.md$/m);
  await project.ok("agents-md", "--check");
});

test("a CLAUDE.md that is a link to AGENTS.md is not made to import itself", async () => {
  const project = repository({ files: { "AGENTS.md": "# Mine\n" } });
  symlinkSync("AGENTS.md", join(project.root, "CLAUDE.md"));

  expect((await project.ok("agents-md")).files).toEqual(["AGENTS.md"]);
});

test("a block that has lost its end is refused, since its extent is unknown", async () => {
  const text = "<!-- teamwork:begin -->\nOld.\n\nMine.\n";
  const project = repository({ files: { "AGENTS.md": text } });

  expect((await project.exits(2, "agents-md")).error.message).toContain("begin on line 1");
  expect(project.read("AGENTS.md")).toBe(text);
});

test("--docs starts documents whose links hold, and never overwrites one", async () => {
  const project = repository();
  await project.ok("init");

  expect((await project.ok("agents-md", "--docs")).files).toHaveLength(9);
  await project.ok("links");
  project.write("docs/Team/Plan.md", "Mine.\n");

  expect((await project.ok("agents-md", "--docs")).files).toEqual([]);
  expect(project.read("docs/Team/Plan.md")).toBe("Mine.\n");
});

test("repo commits the block, and leaves a file in which the user has changed more", async () => {
  const project = await team({ files: { "CLAUDE.md": "Use tabs.\n" } });
  project.write("CLAUDE.md", "Use spaces.\n");
  await project.ok("agents-md");

  expect(await project.ok("repo")).toEqual({ committed: ["AGENTS.md"], left: ["CLAUDE.md"] });
  project.write("CLAUDE.md", project.read("CLAUDE.md").replace("spaces", "tabs"));
  expect(await project.ok("repo")).toEqual({ committed: ["CLAUDE.md"], left: [] });
});
