import { expect, test } from "vitest";
import { detect, workflow } from "../../../support/detect.ts";

const CRATES = { "Cargo.toml": "[package]\n[workspace]\n", "a/Cargo.toml": "[package]\n" };
const MODULES = { "go.work": 'use ./a // one\nuse (\n\t"./b"\n\t../c\n)\n', "a/go.mod": "" };
const POMS = { "pom.xml": "<modules><module>a</module></modules>", "a/pom.xml": "", mvnw: "" };
const GRADLE = { "settings.gradle.kts": "", "a/build.gradle.kts": "", gradlew: "" };
const SOLUTION = { "Shop.sln": "Shop.Tests", "Shop.csproj": "" };

test.each([
  [
    { ...CRATES, "rustfmt.toml": "", "clippy.toml": "" },
    "",
    ["cargo fmt --all --check", "cargo clippy --workspace", "cargo build --workspace", "cargo test --workspace"],
  ],
  [
    { ...CRATES, ...workflow(["cargo fmt", "cargo clippy -- -D warnings", "cargo test", "cargo test --all-features"]) },
    "",
    ["cargo clippy --workspace -- -D warnings", "cargo build --workspace", "cargo test --workspace"],
  ],
  [
    {
      "Cargo.toml": "",
      ...workflow(["cargo fmt --check $FLAGS", "cargo +nightly test", "cargo build --target wasm32"]),
    },
    "",
    ["cargo fmt --check", "cargo build --workspace", "cargo test --workspace"],
  ],
  [CRATES, "a", ["cd a && cargo build", "cd a && cargo test"]],
  [MODULES, "", ["go vet ./a/... ./b/...", "go build -buildvcs=false ./a/... ./b/...", "go test ./a/... ./b/..."]],
  [POMS, "", ["./mvnw -B verify"]],
  [POMS, "a", ["./mvnw -B -pl a -am verify"]],
  [
    { "pom.xml": "", ...workflow(["mvn deploy", "mvn package -DskipTests", "mvn clean install"]) },
    "",
    ["mvn clean verify"],
  ],
  [GRADLE, "a", ["cd a && ../gradlew --no-daemon build"]],
  [
    { ...GRADLE, ...workflow(["./gradlew test", "gradle check --scan", "./gradlew build publish"]) },
    "",
    ["./gradlew --no-daemon check"],
  ],
  [
    { Gemfile: 'gem "rspec-rails"\ngem "rubocop"', ".rubocop.yml": "" },
    "",
    ["bundle exec rubocop", "bundle exec rspec"],
  ],
  [
    { Gemfile: 'gem "standard"', Rakefile: "TestTask\ntask default: %i[test standard]", ...workflow(["rake"]) },
    "",
    ["bundle exec rake"],
  ],
  [{ Gemfile: "", Rakefile: "task default: [:test, :release]", ...workflow(["bundle exec rake"]) }, "", []],
  [SOLUTION, "", ["dotnet build Shop.sln", "dotnet test Shop.sln"]],
  [{ "Shop.csproj": "" }, "", ["dotnet build Shop.csproj"]],
  [
    {
      ...SOLUTION,
      ...workflow(["dotnet format --verify-no-changes", "dotnet test --no-build", "dotnet nuget push a"]),
    },
    "",
    ["dotnet format --verify-no-changes", "dotnet build Shop.sln", "dotnet test"],
  ],
  [
    { "pyproject.toml": "[tool.ruff]\nfix = true\n[tool.ruff.format]\n[tool.mypy]\nfiles = ['src']\n" },
    "",
    ["python3 -m ruff format --check .", "python3 -m ruff check --no-fix .", "python3 -m mypy"],
  ],
  [
    { "pyproject.toml": "[project]\n", "uv.lock": "", ...workflow(["uvx black@25 --check .", "python -m unittest"]) },
    "",
    ["uv run --frozen --with black black --check .", "uv run --frozen python3 -m unittest"],
  ],
])("%j in %j gives %j", (files, folder, commands) => expect(detect(files, folder).commands).toEqual(commands));

test.each([
  ["[project.optional-dependencies]\ntypes = ['mypy>1']\ngpu = ['torch']", " --extra types"],
  ["[dependency-groups]\ndev = ['pytest']\nqa = ['ruff']\ndocs = ['sphinx']", " --group qa"],
  ["[dependency-groups]\ndev = [{ include-group = 'qa' }]\nqa = ['ruff']", ""],
  ["[project.optional-dependencies]\ntest = ['pytest']\ndev = ['pytest']\n[tool.uv]\nconflicts = []", " --extra test"],
  ["[tool.uv.workspace]\nmembers = ['a']", " --all-packages"],
])("with %j, uv syncs with %j", (pyproject, flags) => {
  expect(detect({ "pyproject.toml": pyproject, "uv.lock": "" }).setup).toEqual([`uv sync --frozen${flags}`]);
});

test("a pyproject with no lockfile gets the extras and the tools that CI installs", () => {
  const ci = workflow(["pip install -e '.[all]' pytest-cov", "pylint shop", "pytest --cov"]);
  expect(detect({ "pyproject.toml": "[build-system]\n", ...ci })).toMatchObject({
    commands: ["python3 -m pylint shop", "python3 -m pytest --cov"],
    setup: ["python3 -m venv .venv", ".venv/bin/pip install -q -e '.[all]' pylint pytest pytest-cov"],
  });
});
