import { parse } from "smol-toml";
import { inFolder } from "../../../team/gates/choose.ts";
import { MAKE_VENV } from "../../../team/gates/setup.ts";
import { programIn } from "../../../team/gates/tools.ts";
import { shellWord, shownWord } from "../../../text.ts";
import { type Ecosystem, fieldsOf, type Place, pathTo, textsIn, type Use, upFrom } from "./ecosystem.ts";

const FOR_CHECKS = ["test", "tests", "testing", "dev", "lint", "typing"];
const SETTINGS = ["pyproject.toml", "setup.py", "setup.cfg", "tox.ini", "requirements.txt", "requirements-dev.txt"];
const OWN_SETTINGS = {
  ruff: ["ruff.toml", ".ruff.toml"],
  mypy: ["mypy.ini", ".mypy.ini"],
  pytest: ["pytest.ini", "conftest.py", "tests/conftest.py"],
};

interface Pyproject {
  name: unknown;
  needs: string[];
  extras: Record<string, unknown>;
  groups: Record<string, unknown>;
  tool: Record<string, unknown>;
}

function pyprojectAt({ read }: Place): Pyproject {
  let all: Record<string, unknown> = {};
  try {
    all = parse(read("pyproject.toml"));
  } catch {
    // Its installer will say what is wrong with it.
  }
  const { name, dependencies, "optional-dependencies": extras } = fieldsOf(all.project);
  return {
    name,
    needs: textsIn(dependencies),
    extras: fieldsOf(extras),
    groups: fieldsOf(all["dependency-groups"]),
    tool: fieldsOf(all.tool),
  };
}

const packageOf = (requirement: string): string => requirement.split(/[^\w.-]/)[0]?.toLowerCase() ?? "";

/** What these dependency groups hold, with the groups that they include. */
function inGroups({ groups }: Pyproject, wanted: readonly string[]): string[] {
  const names = new Set(wanted);
  for (const name of names)
    for (const each of [groups[name]].flat()) names.add(textsIn(fieldsOf(each)["include-group"])[0] ?? name);
  return [...names].flatMap((name) => textsIn(groups[name]));
}

/** The values that CI gives an installer's option. */
function givenTo({ commands }: Use, installer: RegExp, option: RegExp): string[] {
  const installs = commands.filter((words) => installer.test(words.join(" ")));
  const split = installs.map((words) => words.flatMap((word) => (word.startsWith("--") ? word.split("=") : word)));
  return [...new Set(split.flatMap((words) => words.filter((_, at) => option.test(words[at - 1] ?? ""))))];
}

/** Nothing where pyproject.toml only configures tools. */
function pipInstall(place: Place, mentions: (word: string) => boolean, use: Use): string | undefined {
  const { has, read } = place;
  const program = pathTo(place, upFrom(place).at(-1) ?? place, ".venv/bin/pip");
  const pip = (...words: string[]): string => [program, "install -q", ...words].join(" ");
  const listed = [
    "requirements.txt",
    "requirements-dev.txt",
    ...givenTo(use, /\bpip3? install/, /^(-r|--requirement)$/),
  ];
  const lists = [...new Set(listed)].filter(has);
  const files = lists.map((file) => `-r ${shownWord(file)}`);
  const text = read("pyproject.toml");
  const isBuilt = /^\s*\[build-system]/m.test(text) || /setuptools|distutils/.test(read("setup.py"));
  const isProject = isBuilt || /^\s*\[project[.\]]/m.test(text);
  const pyproject = pyprojectAt(place);
  const askedFor = use.commands.flat().flatMap((word) => /^\.\[([\w,-]+)]/.exec(word)?.[1]?.split(",") ?? []);
  const extras = [...new Set([...FOR_CHECKS.filter(mentions), ...askedFor])];
  // An entry is never an option, nor the project's own name, which on an index may be a stranger's.
  const words = (all: string[]): string[] =>
    all.filter((each) => /^\w/.test(each) && each.split(/[^\w.-]/)[0] !== pyproject.name).map(shellWord);
  const needs = words([...pyproject.needs, ...extras.flatMap((name) => textsIn(pyproject.extras[name]))]);
  const grouped = words(inGroups(pyproject, FOR_CHECKS));
  // The tools are often installed by hand, and declared nowhere.
  const plugins = use.commands
    .filter((each) => /\bpip3? install/.test(each.join(" ")))
    .flat()
    .filter((word) => /^(pytest|flake8|types)-[\w-]+$/.test(word));
  const tools = [...use.tools, ...plugins];
  if (has("requirements.txt") || !(isProject || grouped.length > 0)) {
    const missing = tools.filter((tool) => !lists.some((list) => read(list).includes(tool)));
    return files[0] && pip(...files, ...new Set(missing));
  }
  const rest = [...files, ...grouped, ...new Set([...["ruff", "mypy"].filter(mentions), ...tools, "pytest"])];
  const whole = pip("-e", extras.length > 0 ? `'.[${extras}]'` : ".", ...rest);
  // An application with no build system may have a layout that pip cannot install.
  return isBuilt ? whole : `${isProject ? `${whole} || ` : ""}${pip(...needs, ...rest)}`;
}

/** By itself uv installs no extra, and of the groups only its default ones. */
function uvSync(place: Place, use: Use): string {
  const pyproject = pyprojectAt(place);
  const uv = fieldsOf(pyproject.tool.uv);
  const byDefault = textsIn(uv["default-groups"] ?? "dev");
  const present = [...pyproject.needs, ...inGroups(pyproject, byDefault), ...textsIn(uv["dev-dependencies"])].map(
    packageOf,
  );
  const missing = new Set(use.tools.filter((tool) => !present.includes(tool)));
  const hasFlag = (flag: string): boolean => use.commands.some((words) => words[0] === "uv" && words.includes(flag));
  const flagsFor = (option: "group" | "extra", names: string[], holds: (name: string) => string[]): string[] => {
    // uv refuses to install two that are declared to conflict.
    const isFree = uv.conflicts === undefined;
    const asked = isFree ? [...FOR_CHECKS, ...givenTo(use, /^uv (sync|run)/, new RegExp(`^--${option}$`))] : [];
    const wanted = [
      ...names.filter((name) => asked.includes(name)),
      ...names.filter((name) => !asked.includes(name)),
    ].filter(
      (name) => holds(name).filter((each) => missing.delete(packageOf(each))).length > 0 || asked.includes(name),
    );
    return isFree && hasFlag(`--all-${option}s`)
      ? [`--all-${option}s`]
      : wanted.map((name) => `--${option} ${shownWord(name)}`);
  };
  const groups = Object.keys(pyproject.groups).filter((name) => !byDefault.includes(name));
  return [
    "uv sync --frozen",
    ...(uv.workspace ? ["--all-packages"] : []),
    ...flagsFor("group", groups, (name) => inGroups(pyproject, [name])),
    ...flagsFor("extra", Object.keys(pyproject.extras), (name) => textsIn(pyproject.extras[name])),
  ].join(" ");
}

export function python(place: Place): Ecosystem | undefined {
  const { has, read, folder } = place;
  if (!["pyproject.toml", "setup.py", "requirements.txt"].some(has)) return undefined;
  const locked = upFrom(place).find(
    (each) => each.has("uv.lock") && (each === place || each.read("pyproject.toml").includes("tool.uv.workspace")),
  );
  const declared = [...SETTINGS.map(read), locked?.read("pyproject.toml")].join("\n");
  const mentions = (word: string): boolean => new RegExp(`\\b${word}\\b`).test(declared);
  const uses = (tool: keyof typeof OWN_SETTINGS): boolean => mentions(tool) || OWN_SETTINGS[tool].some(has);
  const isPoetry = has("poetry.lock") || /^\[tool\.poetry[.\]]/m.test(declared);
  const prefix = locked ? "uv run --frozen" : isPoetry ? "poetry run" : "python3 -m";
  const ruff = declared + OWN_SETTINGS.ruff.map(read).join("\n");
  const noFix = /^fix *= *true/m.test(ruff) ? ["--no-fix"] : [];
  const hooks = read(".pre-commit-config.yaml");
  const namesFiles = /^\[(tool\.)?mypy]\n(?:(?!\[).*\n)*?(files|packages) *=/m.test(
    declared + OWN_SETTINGS.mypy.map(read).join("\n"),
  );
  const usual = [
    uses("ruff") && /^\[(tool\.ruff\.)?format]|id: ruff-format/m.test(`${ruff}\n${hooks}`) && "ruff format --check .",
    uses("ruff") && ["ruff check", ...noFix, "."].join(" "),
    uses("mypy") && (namesFiles ? "mypy" : "mypy ."),
    uses("pytest") && "pytest",
  ];
  // Each checkout gets its own environment, so that an editable install points at that checkout.
  const setup = (use: Use): string[] => {
    if (locked && locked !== place) {
      // The tools are often the workspace's, and a member's own sync would take them out again.
      const own = uvSync(place, use);
      return [
        inFolder(locked.folder, uvSync(locked, use)),
        ...(own.endsWith("--frozen") ? [] : [inFolder(folder, `${own} --inexact`)]),
      ];
    }
    if (locked) return [inFolder(folder, uvSync(place, use))];
    if (isPoetry) return [inFolder(folder, "POETRY_VIRTUALENVS_IN_PROJECT=true env -u VIRTUAL_ENV poetry install")];
    const install = pipInstall(place, mentions, use);
    return install
      ? [MAKE_VENV, inFolder(folder, folder && install.includes(" || ") ? `{ ${install}; }` : install)]
      : [];
  };
  return {
    setup,
    offers: usual.flatMap((command) => (command ? `${prefix} ${command}` : [])),
    adapt(words) {
      const [program = "", ...args] = programIn(words).map((word, at) => (at === 0 ? word.replace(/@.*/, "") : word));
      const variables = words.slice(
        0,
        words.findIndex((word) => !/^\w+=/.test(word)),
      );
      const isModule = program === "unittest";
      const isFile = program.endsWith(".py");
      const isLocked =
        isModule || isFile || mentions(program) || locked?.read("uv.lock").includes(`name = "${program}"`);
      const start =
        locked || isPoetry ? [...prefix.split(" "), ...(locked && !isLocked ? ["--with", program] : [])] : [];
      const viaPython = isFile ? ["python3"] : isModule || start.length === 0 ? ["python3", "-m"] : [];
      const safe = program === "ruff" && args[0] === "check" && !args.includes("--no-fix") ? noFix : [];
      // codespell's module has another name.
      return [...variables, ...start, ...(program === "codespell" ? [] : viaPython), program, ...args, ...safe];
    },
  };
}
