import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { expect, test } from "vitest";
import { detectFrom } from "../../../engine/delivery/checks/detect.ts";
import { team } from "../../support/project.ts";

const PIP = ".venv/bin/pip install -q";
const BUILT = '[build-system]\nrequires = []\nbuild-backend = "backend"\nbackend-path = ["."]\n';
const GROUPS = `[dependency-groups]
dev = ["a>=1", "--pre", { include-group = "more" }]
more = ["b", { include-group = "dev" }]
docs = ["c"]`;
const APPLICATION = `[project]
name = "shop"
dependencies = ["a; os_name != '$(x)'"]
optional-dependencies = { test = ["b", "shop[x]"] }`;

test.each([
  [{ "pyproject.toml": "[tool.pytest.ini_options]\n" }, undefined],
  [{ "setup.py": "print('Welcome')\n" }, undefined],
  [{ "requirements.txt": "" }, `${PIP} -r requirements.txt`],
  [{ "setup.py": "import setuptools # test" }, `${PIP} -e '.[test]' pytest`],
  [{ "pyproject.toml": `${BUILT}[tool.ruff]\nbroken` }, `${PIP} -e . ruff pytest`],
  [{ "pyproject.toml": GROUPS }, `${PIP} 'a>=1' 'b' pytest`],
  [{ "pyproject.toml": APPLICATION }, `${PIP} -e '.[test]' pytest || ${PIP} 'a; os_name != '\\''$(x)'\\''' 'b' pytest`],
])("%j is installed by %s", (files, step) => {
  const { setup } = detectFrom({ has: (name) => name in files, read: (name) => files[name] ?? "", find: () => [] });
  expect(setup).toEqual(step ? ["python3 -m venv .venv", step] : []);
});

/** Builds the project with no download, and run by itself makes an empty package of each name. */
const BACKEND = `import re, sys, zipfile
def wheel(folder, name, needs=()):
    file, info = f"{name}-1-py3-none-any.whl", f"{name}-1.dist-info/"
    with zipfile.ZipFile(f"{folder}/{file}", "w") as z:
        z.writestr(f"{name}.py", "")
        z.writestr(info + "METADATA", f"Metadata-Version: 2.1\\nName: {name}\\nVersion: 1\\n" + "".join(f"Requires-Dist: {n}\\n" for n in needs))
        z.writestr(info + "WHEEL", "Wheel-Version: 1.0\\nRoot-Is-Purelib: true\\nTag: py3-none-any\\n")
        z.writestr(info + "RECORD", "")
    return file
def build_editable(folder, *_, **__):
    return wheel(folder, "shop", re.findall(r'dependencies = \\["(\\w+)', open("pyproject.toml").read()))
if __name__ == "__main__":
    for name in sys.argv[2:]: wheel(sys.argv[1], name)
`;

test("a dependency that a task adds reaches the gates, whatever lockfile lies elsewhere", async () => {
  const manifest = `${BUILT}[tool.pytest]\n[project]\nname = "shop"\n`;
  const project = await team({
    files: { "pyproject.toml": manifest, "backend.py": BACKEND, "docs/requirements.txt": "", ".gitignore": "*.pyc\n" },
  });
  execFileSync("python3", [join(project.root, "backend.py"), project.home, "pytest", "cents"], { env: project.env });
  Object.assign(project.env, { PIP_CONFIG_FILE: "/dev/null", PIP_NO_INDEX: "1", PIP_FIND_LINKS: project.home });
  await project.ok("gates", "run");
  await project.ok("gates", "add", "import", "--command", "python3 -c 'import cents'");

  await project.submit({ "pyproject.toml": `${manifest}dependencies = ["cents"]\n` });
});

test.each([
  [{ "setup.py": "import setuptools" }, `Set-up: python3 -m venv .venv; ${PIP} -e . pytest.`],
  [{ "pyproject.toml": "[tool.ruff]" }, "Set-up: none."],
])("the planner of %j is told the steps that apply", async (files, steps) => {
  const project = await team({ files });
  await project.ok("brief", "add", "A shop");
  const { stdout } = await project.run("packet", "ceo");
  expect(stdout).toContain(steps);
});
