import { expect, test } from "vitest";
import { isRunnerSettings, isTestFile } from "../../engine/team/bar/files.ts";
import { reachOf } from "../../engine/team/bar/reach.ts";

test("a .NET test project, a wrapper and a runner's settings are the bar, and the product is not", () => {
  const isBar = (path) => isTestFile(path) || isRunnerSettings(path);
  const bar = ["Shop.UnitTests/Carts.cs", "ci.runsettings", "gradlew", "config/detekt.yml", "rustfmt.toml"];
  expect([...bar, "Shop.Contests/Entry.cs", "Shop/Cart.cs"].filter(isBar)).toEqual(bar);
});

test.each([
  ["bundle exec rake test", "Rakefile"],
  ["task test", "Taskfile.yml"],
])("%s leads to %s", async (command, file) => {
  const reach = await reachOf(command, { paths: ["Rakefile", "Taskfile.yml"], read: async () => "rspec" }, true);
  expect([[...reach.files], reach.runsTests]).toEqual([[file], true]);
});
