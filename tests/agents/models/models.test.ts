import { join } from "node:path";
import { expect, test } from "vitest";
import { Project, team } from "../../support/project.ts";

test("an instance's choice comes before its role's, and a model does not cross hosts", async () => {
  const shop = await team();
  await shop.ok("model", "set", "Developer", "big[1m]", "--host", "claude");
  await shop.ok("model", "set", "developer-2", "--host", "codex");
  expect(await shop.ok("model", "get", "developer-1")).toEqual({
    target: "developer-1",
    model: "big[1m]",
    host: "claude",
  });
  expect((await shop.ok("model", "list")).models).toContainEqual({ target: "developer-2", host: "codex" });
  expect(await shop.ok("model", "set", "developer-2", "--clear")).toMatchObject({ model: "big[1m]" });
  for (const words of [["developr", "m"], ["developer-9", "m"], ["developer"], ["developer", "a b"]])
    await shop.exits(2, "model", "set", ...words);
  expect((await shop.refused("model", "set", "tester", "m", "--by", "tester-1")).code).toBe("not-permitted");
});

test("auto uses only what is reported, and records nothing without --apply", async () => {
  const shop = await team();
  const auto = async (...args) => {
    const { strong, economy } = await shop.ok("model", "auto", ...args);
    return [strong.model, economy.model];
  };
  await shop.exits(3, "model", "auto", "--apply", { env: { CLAUDECODE: "1" } });
  expect(await auto({ env: { ANTHROPIC_MODEL: "only" } })).toEqual(["only", "only"]);
  expect(await auto("--models", "x-mini,gemini-x,x-pro")).toEqual(["x-pro", "x-mini"]);

  const models = [
    ["m1", 2],
    ["m2", 30],
  ].map(([id, output]) => ({ id, cost: { output } }));
  const cache = [
    { slug: "c-mini", visibility: "list" },
    { slug: "c-max", visibility: "hide" },
  ];
  shop.write(join(shop.home, ".pi/agent/models.json"), JSON.stringify({ providers: { own: { models } } }));
  shop.write(join(shop.home, ".codex/config.toml"), 'model = "c"\n[profiles.x]\nmodel = "c-pro"\n');
  shop.write(join(shop.home, ".codex/models_cache.json"), JSON.stringify({ models: cache }));
  shop.write("opencode.jsonc", '{\n// mine\n"$schema": "https://x", "model": "p/a", "small_model": "p/b",\n}');
  shop.write(".gemini/settings.json", '{"model": {"name": "g"}}');
  expect(await auto({ env: { PI_CODING_AGENT: "true" } })).toEqual(["own/m2", "own/m1"]);
  expect(await auto("--host", "codex")).toEqual(["c", "c-mini"]);
  expect(await auto("--host", "opencode")).toEqual(["p/a", "p/b"]);
  expect(await auto("--host", "gemini")).toEqual(["g", "g"]);
  expect(shop.events("model.chosen")).toEqual([]);

  await auto("--apply", { env: { ANTHROPIC_DEFAULT_OPUS_MODEL: "top", ANTHROPIC_DEFAULT_HAIKU_MODEL: "low" } });
  const chosen = Object.fromEntries(shop.events("model.chosen").map(({ target, model }) => [target, model]));
  expect(chosen).toEqual({ ceo: "top", architect: "top", reviewer: "top", developer: "low", tester: "low" });
});

test("imaging prefers a cloud generator, then a local one, then SVG, and prints no key", async () => {
  const folder = new Project();
  const probe = (env) => folder.ok("imaging", "probe", { env: { PATH: "", ...env } });
  const local = { COMFYUI_URL: "configured" };
  expect((await probe({ OPENAI_API_KEY: "" })).kind).toBe("svg");
  expect((await probe(local)).kind).toBe("local");
  const cloud = await probe({ ...local, OPENAI_API_KEY: "made-up" });
  expect(cloud.kind).toBe("cloud");
  expect(JSON.stringify(cloud)).not.toContain("made-up");
});
