import fc from "fast-check";
import { expect, test } from "vitest";
import { gitea } from "../../../engine/delivery/remote/forge/gitea.ts";
import { github } from "../../../engine/delivery/remote/forge/github.ts";
import { gitlab } from "../../../engine/delivery/remote/forge/gitlab.ts";
import { readObjects } from "../../../engine/delivery/remote/objects.ts";
import { fileOwners } from "../../../engine/delivery/remote/owners.ts";
import { Failure } from "../../../engine/failure.ts";
import { changesBetween } from "../../../engine/system/git/changes.ts";
import { repository } from "../../support/project.ts";
import { reply, serve } from "./host.ts";

const SEED = 1;
const MIB = 2 ** 20;

test("files of any name and size come back from git as they went in", async () => {
  const names = fc.string({ unit: fc.constantFrom(...'a é\t\n"\\*-:'), minLength: 1, maxLength: 6 });
  const contents = fc
    .tuple(fc.constantFrom("x", "x\n", "x ", "\0", "\n"), fc.constantFrom(0, 1, 7, 70_000, MIB - 1, MIB, MIB + 1))
    .map(([unit, bytes]) => "".padEnd(bytes, unit));
  const files = Object.fromEntries(fc.sample(fc.tuple(names, contents), { seed: SEED, numRuns: 25 }));
  const project = repository();
  for (const [name, content] of Object.entries(files)) project.write(name, content);
  project.git("add", "-A");
  project.git("commit", "-qm", "feat: files", "-m", "Teamwork-Author: tester-1");
  const paths = Object.keys(files).sort();

  expect((await changesBetween(project.root, "HEAD~", "HEAD")).map(({ path }) => path).sort()).toEqual(paths);
  expect([...(await fileOwners(project.root, "HEAD"))].sort()).toEqual(paths.map((path) => [path, "tester"]).sort());
  const ids = project.git("hash-object", "--", ...paths).split("\n");
  const read = new Map();
  for await (const { object, bytes } of readObjects(project.root, [...new Set(ids)]))
    read.set(object, (read.get(object) ?? "") + bytes);
  expect(paths.filter((path, at) => read.get(ids[at]) !== files[path])).toEqual([]);
});

test.each([
  ["github", github],
  ["gitlab", gitlab],
  ["gitea", gitea],
])("whatever %s replies, each question gets an answer or is unreadable", async (kind, adapter) => {
  const text = fc.constantFrom("", "success", "failed", "main", "*", "/(/", "{", "//[", null);
  const fields = Object.fromEntries([
    ...["id", "iid", "number", "required_approvals", "approvals_required"].map((name) => [name, fc.nat(2)]),
    ...["protected", "enable_status_check", "allow_force_push"].map((name) => [name, fc.boolean()]),
    ...["name", "status", "state", "context", "type", "target_url", "name_pattern", "rule_name"].map((name) => [
      name,
      text,
    ]),
  ]);
  const row = fc.record(fields);
  const rows = fc.array(row, { maxLength: 2 });
  const page = fc
    .tuple(row, rows)
    .map(([one, all]) => ({ ...one, check_runs: all, statuses: all, workflow_runs: all }));
  const replies = fc.tuple(fc.constantFrom(200, 200, 200, 200, 204, 404), fc.oneof(rows, page, fc.jsonValue()));
  const queue = fc.sample(replies, { seed: SEED, numRuns: 400 });
  const { url } = await serve(new Proxy({}, { get: () => reply(...queue.pop()) }));
  const forge = adapter({ kind, api: url, repository: "acme/shop", tokenAdvice: "Set a token" });
  const questions = [
    () => forge.policy("main"),
    async () => Promise.all((await forge.jobs("abc", "main")).map((job) => job.log?.())),
    () => forge.openPull({ head: "work", base: "main", title: "Work", body: "" }),
    async () => forge.scanning?.alerts("main"),
  ];
  const strays = [];
  while (queue.length > 50)
    for (const ask of questions) await ask().catch((error) => error instanceof Failure || strays.push(error));
  expect(strays).toEqual([]);
});

test("a list that never ends is unreadable at the limit of pages", async () => {
  const endless = reply(200, [], { link: '<http://127.0.0.1/?page=2>; rel="next"' });
  const { url, requests } = await serve({ "GET /repos/acme/shop/commits/abc/statuses": endless });
  const forge = gitea({ kind: "gitea", api: url, repository: "acme/shop", tokenAdvice: "" });
  await expect(forge.jobs("abc", "main")).rejects.toThrow("more than 1000 pages");
  expect(requests).toHaveLength(1000);
});
