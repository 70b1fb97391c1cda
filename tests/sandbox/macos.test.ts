import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { parse } from "shell-quote";
import { expect, test } from "vitest";
import { srt } from "../../engine/sandbox/srt.ts";
import { Project } from "../support/project.ts";

/** Seatbelt does not run here, so this reads the profile that it would be given. */
async function profileFor(openNetwork) {
  const { root, folder, env } = new Project();
  const [home, tmp, bin] = ["box-home", "box-tmp", "run/bin"].map((name) => join(folder, name));
  for (const each of [home, tmp, bin]) mkdirSync(each, { recursive: true });
  const plan = { cwd: root, home, tmp, bin, readable: ["/usr"], writable: [root], hidden: [], owned: true };
  const { words } = await srt(env, "darwin").enter({ ...plan, openNetwork });
  const line = words[2].slice(words[2].indexOf("&& exec "));
  return { root, profile: parse(line).find((word) => String(word).includes("(deny default")) };
}

test("on macOS a box writes its checkout, is denied the other folders, and has the network only on request", async () => {
  const [{ root, profile }, open] = await Promise.all([profileFor(false), profileFor(true)]);
  const rule = (head) => profile.split(/\n(?=\()/).find((each) => each.startsWith(`(${head}\n`));

  expect(rule("allow file-write*")).toContain(`(subpath "${root}")`);
  expect(rule("allow file-write*")).not.toContain('(subpath "/usr")');
  expect(rule("deny file-read*")).toContain('(subpath "/var")');
  expect(rule("allow file-read*")).toContain('(subpath "/usr")');
  expect(profile).not.toContain("(allow network*)");
  expect(open.profile).toContain("(allow network*)");
});
