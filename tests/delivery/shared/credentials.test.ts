import { expect, test } from "vitest";
import { fetchSource } from "../../../engine/agents/install/source.ts";
import { fetchTips } from "../../../engine/delivery/shared/remote.ts";
import { withDefaults } from "../../../engine/team/settings.ts";
import { repository } from "../../support/project.ts";

/** What git says where a host wants a password. The user name is a token of no shape that masking knows. */
const SAID = "fatal: could not read Password for 'http://opensesame@localhost/shop.git'";

function withRefusingRemote(): string {
  const project = repository();
  project.git("remote", "add", "origin", project.root);
  project.git("config", "remote.origin.uploadpack", `echo "${SAID}" >&2; false`);
  return project.root;
}

async function expectNoToken(reaching: Promise<unknown>, code: string) {
  const failure = await reaching.catch((error) => error);
  expect(failure.code).toBe(code);
  expect(failure.detail).not.toContain("opensesame");
  expect(failure.detail).toContain("could not read Password for 'http://localhost/shop.git'");
}

test("a shared team's failed fetch does not show the user name in the remote's address", async () => {
  const [project, settings] = [{ root: withRefusingRemote() }, withDefaults({ Base: "main" })];
  await expectNoToken(fetchTips({ name: "Shop", project, settings, state: { briefBranches: [] } }), "remote-away");
});

test("nor does a failed fetch of teamwork's own source", async () => {
  await expectNoToken(fetchSource({ source: withRefusingRemote() }, { remote: "origin" }), "git-failed");
});
