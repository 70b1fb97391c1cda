import { execFileSync } from "node:child_process";
import { existsSync, mkdirSync, mkdtempSync, readdirSync, realpathSync, symlinkSync } from "node:fs";
import { rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { delimiter, dirname, join } from "node:path";

const HOSTS = ["claude", "codex", "pi", "opencode", "gemini", "teamwork"];

/** Builds the CLI, and makes the one folder on the tests' PATH: every program of this machine but the agent hosts. `TESTED_GIT` names another git. */
export default function setup() {
  execFileSync("npm", ["run", "--silent", "build"], { stdio: ["ignore", "ignore", "inherit"] });
  const root = realpathSync(mkdtempSync(join(tmpdir(), "teamwork-tests-")));
  const tools = join(root, "tools");
  mkdirSync(tools);
  const seen = new Set(HOSTS);
  if (process.env.TESTED_GIT) {
    seen.add("git");
    symlinkSync(process.env.TESTED_GIT, join(tools, "git"));
  }
  const folders = [dirname(process.execPath), "/usr/bin", "/bin", ...process.env.PATH.split(delimiter)];
  for (const folder of folders.filter((each) => existsSync(each) && !each.includes("node_modules"))) {
    for (const name of readdirSync(folder).filter((each) => !seen.has(each))) {
      seen.add(name);
      symlinkSync(join(folder, name), join(tools, name));
    }
  }
  process.env.TEAMWORK_TESTS_ROOT = root;
  return () => rm(root, { recursive: true, force: true, maxRetries: 3 });
}
