import { join } from "node:path";
import { expect, test } from "vitest";
import { loginsOf } from "../../../engine/delivery/remote/forge/login.ts";
import { Project } from "../../support/project.ts";

test("the real gh and glab give their logins, each for its own host and never a variable's token", () => {
  expect(
    process.env.FORGE_CLIENTS,
    "FORGE_CLIENTS names a folder with gh and glab, such as conda-forge's",
  ).toBeTruthy();
  const project = new Project();
  const keep = (path, text) => project.write(join(project.home, ".config", path), text, { mode: 0o600 });
  keep("gh/hosts.yml", "github.com:\n  oauth_token: made-up-for-gh\n  user: someone\n");
  keep(
    "glab-cli/config.yml",
    "check_update: false\ntelemetry: false\nhosts:\n  git.corp.invalid:\n    token: made-up-for-glab\n",
  );
  const env = {
    HOME: project.home,
    PATH: process.env.FORGE_CLIENTS,
    GH_ENTERPRISE_TOKEN: "other",
    GITLAB_TOKEN: "other",
  };

  const { token } = loginsOf(env);

  const hosts = ["github.com", "git.corp.invalid"];
  expect(hosts.map((host) => token("github", host))).toEqual(["made-up-for-gh", undefined]);
  expect(hosts.map((host) => token("gitlab", host))).toEqual([undefined, "made-up-for-glab"]);
});
