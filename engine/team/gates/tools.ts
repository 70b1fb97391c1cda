/** What a program does, as far as its command line shows. A gate runs unasked, so this decides what may become one. */

/** In the order that gates run. */
export const KINDS = ["format", "lint", "types", "build", "test"] as const;
export type Kind = (typeof KINDS)[number];

export type Language = "node" | "python" | "rust" | "go" | "maven" | "gradle" | "ruby" | "dotnet" | "any";

export type Act =
  /** Two with one `key` are the same check. */
  | { does: "check"; kind: Kind; language: Language; tool: string; key: string }
  | { does: "unknown"; key: string }
  /** It reaches beyond the checkout. */
  | { does: "harm"; startsService?: boolean }
  /** `wait` never ends, and `hide` cannot fail. */
  | { does: "fix" | "hide" | "wait" };

/** The first group of a pattern, or else all that it matches, is the tool. */
const TOOLS: Record<Language, Partial<Record<Kind, RegExp>>> = {
  node: {
    format: /^(prettier|oxfmt|dprint|biome format|deno fmt)/,
    lint: /^(eslint|oxlint|tslint|xo|standard|stylelint|markdownlint(?:-cli2)?|knip|publint|attw|cspell|biome|(?:next|ng|deno) lint)/,
    types: /^(tsc|tsgo|vue-tsc|svelte-check|tsd|tstyche|flow|(?:astro|deno) check|nuxi typecheck)/,
    build:
      /^(tsup|tsdown|rollup|rolldown|webpack|esbuild|unbuild|babel|(?:vite|next|nuxt|astro|ng|nest|bun|react-scripts) build)/,
    test: /^(vitest|jest|mocha|ava|tape?|uvu|borp|jasmine|karma|cypress run|(?:playwright|bun|deno|ng|react-scripts) test|(?:node|tsx)(?= (?:.* )?--test))(?: (?:.* )?--test)?/,
  },
  python: {
    format: /^(black|isort|ruff format)/,
    lint: /^(ruff|flake8|pylint|pycodestyle|pydocstyle|bandit|codespell)/,
    types: /^(mypy|pyright|basedpyright|ty|pyrefly)/,
    test: /^(pytest|unittest|manage\.py test)/,
  },
  rust: {
    format: /^cargo fmt/,
    lint: /^cargo (?:clippy|doc)/,
    types: /^cargo check/,
    build: /^cargo build/,
    test: /^cargo (?:test|nextest run)/,
  },
  go: {
    format: /^(gofmt|gofumpt|goimports|go fmt)/,
    lint: /^(go vet|staticcheck|golangci-lint run)/,
    build: /^go build/,
    test: /^(go test|gotestsum)/,
  },
  ruby: {
    lint: /^(?:rake )?(rubocop|standard)(?:rb)?/,
    types: /^(srb tc|steep check)/,
    test: /^(rspec|rails test|rake (?:test|spec))/,
  },
  dotnet: { format: /^dotnet format/, build: /^dotnet build/, test: /^dotnet test/ },
  maven: {},
  gradle: {},
  any: { lint: /^(shellcheck)/ },
};

const HARM = new RegExp(
  `^(${[
    "sudo|doas|su|ssh|scp|sftp|rsync|curl|wget|docker(-compose)?|podman|kubectl|helm|kind|terraform|pulumi|ansible\\S*",
    "aws|gcloud|gsutil|az|gh|glab|heroku|vercel|netlify|firebase|fly(ctl)?|surge|serverless|sls|cdk|gh-pages",
    "apt(-get)?|brew|yum|dnf|apk|snap|choco|systemctl|service|psql|mysql|createdb|dropdb|p?kill(all)?|pre-commit|prek",
    "codecov\\S*|(go)?veralls|coveralls|codacy\\S*|sonar-scanner|chromatic|percy|sentry-cli|semantic-release|release-it|np|goreleaser|pkg-pr-new",
    "git (push|tag|commit|config|stash|fetch|pull|clone)|twine upload|(gem|nuget|dotnet nuget) push|prisma (migrate|db)",
    "(go|cargo|gem|pipx?|pip3|uv tool|dotnet tool|playwright) b?install|rustup|corepack enable|(npm|pnpm|yarn|bun) (link|global)",
    "(npm|pnpm|yarn|bun) (.* )?(-g|--global)",
  ].join("|")})( |$)`,
);
const SHIPS = /(^|[/:._-])(publish|deploy|release|upload|push)([A-Z:._-]|$)/;
const OUTSIDE = /^(rm|cp|mv|ln|install|tee|mkdir|rimraf|chmod) (.* )?(~|\$\{HOME\}|\/(?!tmp\/|dev\/))/;
const WAITS =
  / --(watch(All)?|ui|looponfail|continuous)(=true)?( (?!false)|$)|^(tsc|vitest|mocha|ava|rollup|webpack|tsup|babel) (.* )?-w( |$)|^(nodemon|watchexec|ptw|guard|(vitest|cargo|dotnet) watch|vitest dev|cypress open)( |$)|^(ng test|karma)(?!.*(watch[= ]false|no-watch|single-run))/;
const FIXES =
  / --(write|fix|fix-only|apply(-unsafe)?|auto-?correct(-all)?)( |$)|^(rubocop (.* )?-[aA]|prettier (.* )?-w)( |$)/;
const RECORDS =
  / --(update|update-?[sS]napshots?|snapshot-update|bless)( |$)|^(jest|vitest|ava|playwright) (.* )?-u( |$)/;
const ONLY_CHECKS =
  / (--check(-only)?|check|--diff|--list-different|--verify-no-changes)( |$)|^(prettier|isort) (.* )?-[cl]( |$)|^biome |^go\w+ (.* )?-[ld]( |$)/;
const IDLE =
  /^(echo|printf|true|:|exit|set|export|cd|pwd|ls|cat|mkdir|rm|rimraf|cp|mv|touch|chmod|test|\[\[?|fi|done|esac|\})( |$)/;

/** These change what is printed or how fast, and not what is checked. */
const COSMETIC =
  /^(-v+|-q|run|\.|--|--(verbose|quiet|silent|ci|run|cache|colou?r|no-colou?r|cov\S*|reporters?|format|output-format|max-warnings|junit\S*)(=.*)?)$/;
const REPORTS = /^(--(reporter|cov|cov-report|format|max-warnings)|-[Rn])$/;
/** Two runs of tests differ only by which tests they pick. */
const TUNES_TESTS = /^(\d+$|-(?!-(project|config|dir|root|test\w*|grep|ignore)=))/;
/** CI runs these once for each set of features, target or configuration. */
const ONCE = /^(cargo|go (test|build|vet)|dotnet)/;
const NARROWS = /(?<= )(-p|--package|--manifest-path)[ =]\S+|--doc\b|(?<= )\.\/\w\S*|\S+\.(cs|fs|vb)proj\b/g;

const RUNNER =
  /^(npx|bunx|uvx|(npm|pnpm|yarn|bundle) (exec|dlx)|bun x|(uv|poetry|pdm|pipenv|pipx|hatch|coverage) run|python[\d.]* -m|python[\d.]*(?= \S*manage\.py)|cross-env|dotenv|env|xargs|xvfb-run|nice|nohup|timeout \d\w*|time|exec|command|c8|nyc|if|then|else|elif|do|!|\{)( |$)/;
const TAKES_VALUE = /^(--(with|group|extra|package|python|from|only-group|source|reporter|include|exclude)|-[eInpru])$/;

/** The program that does the work and its arguments, less variables and whatever only starts it. */
export function programIn(given: readonly string[]): string[] {
  const words = [...given];
  for (;;) {
    while (/^(\w+=|\$\{\w+\}$)/.test(words[0] ?? "")) words.shift();
    if (words[0]) words[0] = words[0].replace(/^\$\{\w+\}(?=\w)|^\S*(node_modules\/\.bin|venv\/bin)\//, "");
    const runner = RUNNER.exec(words.join(" "))?.[1];
    if (runner === undefined) return words;
    words.splice(0, runner.split(" ").length);
    while (words[0]?.startsWith("-")) words.splice(0, TAKES_VALUE.test(words[0]) ? 2 : 1);
  }
}

const NAMED: [Kind, RegExp][] = [
  ["format", /^(format(ting)?|fmt|prettier)$/],
  ["types", /^(types?|typecheck(ing)?|typings?|tsc|mypy)$/],
  ["lint", /^(\w*lint(er|ing)?|vet|clippy|style)$/],
  ["test", /^(tests?|specs?|unit(tests?)?)$/],
  ["build", /^(build|compile)$/],
  ["lint", /^(checks?|verify|validate|ci)$/],
];
const NO_CHECK = /^(watch|dev|serve|start|fix|write|update|bench(marks?)?|perf|fuzz|install|setup|clean|docker|image)$/;

const wordsOf = (name: string): string[] =>
  name.split(/[^a-zA-Z\d]+|(?<=[a-z])(?=[A-Z])/).map((word) => word.toLowerCase());

/** What a script or a target is for, by its name. */
export function kindNamed(name: string): Kind | undefined {
  return NAMED.find(([, pattern]) => wordsOf(name).some((word) => pattern.test(word)))?.[0];
}

export function isNamedForOtherWork(name: string): boolean {
  return SHIPS.test(name) || wordsOf(name).some((word) => NO_CHECK.test(word));
}

/** `check-release.js` only looks at one. */
export function shipsByName(name: string): boolean {
  const onlyLooks = /check|lint|test|verify|validate|^build\Wrelease$/.test(name) && !wordsOf(name).includes("and");
  return SHIPS.test(name) && !onlyLooks;
}

/** Each goal of Maven and task of Gradle takes in those before it. */
const STAGES: Record<string, [Kind, string][]> = {
  compile: [["build", "compile"]],
  test: [
    ["build", "compile"],
    ["test", "test"],
  ],
  check: [
    ["build", "compile"],
    ["test", "test"],
    ["lint", "verify"],
  ],
};
const STAGE_OF: Record<string, string> = {
  ...{ compile: "compile", assemble: "compile", test: "test", package: "test" },
  ...{ check: "check", verify: "check", build: "check" },
};

function jvmActs(language: "maven" | "gradle", words: readonly string[]): Act[] {
  const isValue = (at: number): boolean =>
    /^(-(pl|[fPTspxD])|--(file|projects|settings|console|warning-mode))$/.test(words[at - 1] ?? "");
  const skips = /-D(skipTests|maven\.test\.skip)(=true)?( |$)|-x (test|check)\b/.test(words.join(" "));
  return words.slice(1).flatMap((goal, at): Act[] => {
    const check = ([kind, key]: [Kind, string]): Act => ({
      does: "check",
      kind,
      language,
      tool: language,
      key: `${language} ${key}`,
    });
    if (goal === "--scan") return [{ does: "harm" }];
    if (goal.startsWith("-") || isValue(at + 1) || /^clean$|jacoco/.test(goal)) return [];
    if (/publish|deploy|release|upload|push|install|sonar|jib|docker|image|coveralls/i.test(goal))
      return [{ does: "harm" }];
    if (/(apply|format)$/i.test(goal) && !/check/i.test(goal)) return [{ does: "fix" }];
    const stage = Object.hasOwn(STAGE_OF, goal) ? STAGES[skips ? "compile" : (STAGE_OF[goal] ?? "")] : undefined;
    if (stage) return stage.map(check);
    const kind = /^(detekt|checkstyle)/.test(goal)
      ? "lint"
      : /connected|device|e2e/i.test(goal)
        ? undefined
        : kindNamed(goal);
    return [kind ? check([kind, goal]) : { does: "unknown", key: goal }];
  });
}

function toolIn(line: string): { kind: Kind; language: Language; tool: string } | undefined {
  for (const [language, kinds] of Object.entries(TOOLS) as [Language, (typeof TOOLS)[Language]][]) {
    for (const kind of KINDS) {
      const match = kinds[kind]?.exec(line);
      if (match && /^( |$)/.test(line.slice(match[0].length))) return { kind, language, tool: match[1] ?? match[0] };
    }
  }
  return undefined;
}

/** `words` are as `programIn` gives them. */
export function actsOfProgram([path = "", ...args]: readonly string[]): Act[] {
  const program = path.replace(/.*\//, "").replace(/(?<=.)@.*/, "");
  const line = [program, ...args].join(" ");
  if (/ --(version|help)$/.test(line)) return [];
  if (HARM.test(line) || OUTSIDE.test(line))
    return [{ does: "harm", startsService: /^(docker|podman).* (up|run|start)\b/.test(line) }];
  if (program === "" || IDLE.test(line)) return [];
  if (WAITS.test(line)) return [{ does: "wait" }];
  if (/^(mvn|gradle)w?$/.test(program))
    return jvmActs(program.startsWith("mvn") ? "maven" : "gradle", [program, ...args]);
  const found = toolIn(line);
  if (!found) {
    const names = [program, ...args.filter((word) => !word.startsWith("-")).slice(0, 2)];
    if (names.some(shipsByName) && !args.includes("--dry-run")) return [{ does: "harm" }];
    return [FIXES.test(line) ? { does: "fix" } : { does: "unknown", key: line }];
  }
  if (/ --record\b/.test(line)) return [{ does: "harm" }];
  if (FIXES.test(line) || RECORDS.test(line) || (found.kind === "format" && !ONLY_CHECKS.test(line)))
    return [{ does: "fix" }];
  if (/ --(exit-zero|no-run|collect-only)\b/.test(line)) return [{ does: "hide" }];
  const tool = found.tool.replace(/nextest run/, "test").replace("gotestsum", "go test");
  const told = args.filter((word, at) => !COSMETIC.test(word) && !REPORTS.test(args[at - 1] ?? ""));
  const selecting = found.kind === "test" ? told.filter((word) => !TUNES_TESTS.test(word)) : told;
  const rest = ONCE.test(tool) ? [tool, ...(line.match(NARROWS) ?? [])] : [program, ...selecting];
  return [{ does: "check", ...found, tool, key: rest.join(" ") }];
}

/** The same command without what makes it fix files or watch them. */
export function checkingForm(words: readonly string[]): string[] {
  const [program = ""] = programIn(words);
  const isFormatter = /^(prettier|oxfmt)$/.test(program) && !words.includes("--check");
  return words.flatMap((word) => {
    if (isFormatter && /^(--write|-w)$/.test(word)) return "--check";
    return /^(--(write|fix|apply|apply-unsafe|unsafe|watch|watchAll|update|updateSnapshot)|-[wu])$/.test(word)
      ? []
      : word;
  });
}
