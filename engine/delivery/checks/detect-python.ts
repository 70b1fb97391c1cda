import { parse } from "smol-toml";
import { MAKE_VENV } from "../../team/gates/setup.ts";
import { shellWord } from "../../text.ts";
import { type Ecosystem, gatesFrom, type Manifests } from "./toolchain.ts";

const TOOLS: Record<string, string> = { lint: "ruff check .", types: "mypy .", test: "pytest" };
const FOR_CHECKS = ["test", "tests", "testing", "dev", "lint", "typing"];

/** As arguments for pip: what the project and these extras need, and what the dependency groups for checks hold. */
function declaredIn(pyproject: string, extras: string[]): { needs: string[]; grouped: string[] } {
  try {
    const { project = {}, "dependency-groups": groups = {} } = Object(parse(pyproject));
    const names = new Set(FOR_CHECKS);
    for (const name of names) for (const each of groups[name] ?? []) names.add(each["include-group"] ?? name);
    // An entry is never an option, nor the project's own name, which on an index may be a stranger's.
    const words = (all: unknown[]): string[] =>
      all
        .filter((each) => typeof each === "string")
        .filter((each) => /^\w/.test(each) && each.split(/[^\w.-]/)[0] !== project.name)
        .map(shellWord);
    return {
      needs: words([project.dependencies, ...extras.map((name) => project["optional-dependencies"]?.[name])].flat()),
      grouped: words([...names].flatMap((name) => groups[name])),
    };
  } catch {
    // pip will say what is wrong with it.
    return { needs: [], grouped: [] };
  }
}

/** Nothing where pyproject.toml only configures tools. */
function pipInstall({ has, read }: Manifests, mentions: (word: string) => boolean): string | undefined {
  const pip = (...words: string[]): string => [".venv/bin/pip install -q", ...words].join(" ");
  const files = ["requirements.txt", "requirements-dev.txt"].filter(has).map((file) => `-r ${file}`);
  const pyproject = read("pyproject.toml");
  const isBuilt = /^\s*\[build-system]/m.test(pyproject) || /setuptools|distutils/.test(read("setup.py"));
  const isProject = isBuilt || /^\s*\[project[.\]]/m.test(pyproject);
  const extras = FOR_CHECKS.filter(mentions);
  const { needs, grouped } = declaredIn(pyproject, extras);
  if (has("requirements.txt") || !(isProject || grouped.length > 0)) return files[0] && pip(...files);
  // The tools are often installed by hand, and declared nowhere.
  const rest = [...files, ...grouped, ...["ruff", "mypy"].filter(mentions), "pytest"];
  const whole = pip("-e", extras.length > 0 ? `'.[${extras}]'` : ".", ...rest);
  // An application with no build system may have a layout that pip cannot install.
  return isBuilt ? whole : `${isProject ? `${whole} || ` : ""}${pip(...needs, ...rest)}`;
}

export function python(manifests: Manifests): Ecosystem | undefined {
  const { has, read } = manifests;
  if (!["pyproject.toml", "setup.py", "requirements.txt"].some(has)) return undefined;
  const declared = ["pyproject.toml", "setup.py", "setup.cfg", "tox.ini", "requirements.txt", "requirements-dev.txt"]
    .map(read)
    .join("\n");
  const uses = (command: string): boolean => new RegExp(`\\b${command.split(" ")[0]}\\b`).test(declared);
  const install = pipInstall(manifests, uses);
  // Each checkout gets its own environment, so that an editable install points at that checkout.
  const [setup, prefix] = has("uv.lock")
    ? ["uv sync --frozen", "uv run --frozen "]
    : has("poetry.lock") || /^\[tool\.poetry[.\]]/m.test(declared)
      ? ["POETRY_VIRTUALENVS_IN_PROJECT=true env -u VIRTUAL_ENV poetry install", "poetry run "]
      : [install ? [MAKE_VENV, install] : [], "python3 -m "];
  return {
    setup,
    gates: gatesFrom((script) => (TOOLS[script] && uses(TOOLS[script]) ? prefix + TOOLS[script] : undefined)),
  };
}
