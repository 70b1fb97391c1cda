/** The bar is what work is measured by: tests, fixtures, snapshots, runners' settings and the scripts behind checks. */

const TEST_FOLDER =
  /(^|\/)(tests?|specs?|__(tests|snapshots|mocks|fixtures)__|e2e|cypress|test-?data|fixtures|snapshots|golden|[^/]+\.(unit|integration|functional)?tests?)\//i;
const TEST_CASE = /(^|[/._-])(tests?|spec)([._-][^/]*)?\.(?!md$)\w+$|[a-z\d](Tests?|Spec|IT)\.\w+$|\.(t|bats|feature)$/;

const SETTINGS = new RegExp(
  `(^|/)(${[
    String.raw`(vitest|vite|jest|playwright|cypress|ava|karma|eslint|prettier|stylelint)\.(config|conf|setup|workspace)[\w.]*`,
    String.raw`\.(mocharc|nycrc|c8rc|taprc|eslintrc|prettierrc|golangci|rubocop)[\w.]*|\.(eslint|prettier)ignore`,
    String.raw`tsconfig[\w.-]*\.json|biome\.jsonc?|\.npmrc|setupTests\.\w+`,
    String.raw`conftest\.py|sitecustomize\.py|noxfile\.py|\.?(pytest|tox|mypy)\.(ini|toml)|\.?ruff\.toml|\.flake8|\.coveragerc`,
    String.raw`\.cargo/config(\.toml)?|nextest\.toml|\.?clippy\.toml|\.mvn/\w+\.config|\.rspec|phpunit\.xml[\w.]*`,
    String.raw`\.?rustfmt\.toml|\.standard\.yml|\.simplecov|[\w.-]*\.runsettings|xunit\.runner\.json|\.globalconfig`,
    String.raw`junit-platform\.properties|testng\.xml|checkstyle[\w-]*\.xml|detekt\.yml|(mvn|gradle)w`,
  ].join("|")})$`,
);

export function isTestFile(path: string): boolean {
  return TEST_FOLDER.test(path) || TEST_CASE.test(path) || /\.(snap|golden)$/.test(path);
}

/** A file of tests, as opposed to a fixture or a helper that any test may use. */
export function isTestCase(path: string): boolean {
  return TEST_CASE.test(path) && !/\.snap$|helper|util|support|setup/i.test(path);
}

export function isRunnerSettings(path: string): boolean {
  return SETTINGS.test(path);
}

/** Any of these, put into a script, can keep it from failing. */
const HIDES_FAILURE = /^(\|\|?|;|&|:|#.*|-\w{3,}|true|echo|exit|return|set|if|\.IGNORE:?)$/;

/** Whether a script still has each of its words, in order, and has gained none that could hide a failure. */
export function onlyExtends(before: string, after: string): boolean {
  const wordsIn = (text: string): string[] => text.match(/&&|\|\||[|;&]|[^\s|;&]+/g) ?? [];
  const old = wordsIn(before);
  let kept = 0;
  for (const word of wordsIn(after)) {
    if (word === old[kept]) kept++;
    else if (HIDES_FAILURE.test(word)) return false;
  }
  return kept === old.length;
}

/** A new file by one of these names is used in place of the Makefile, or of the runner itself. */
const STANDS_IN = /(^|\/)(GNUmakefile|makefile|(pytest|unittest|_pytest|pluggy|tox|nox)(\.py|\/__(init|main)__\.py))$/;

/** At the top level of a file: a change to something that it imported, which every later test then sees. */
const PATCHES =
  /^(?:\S.*;\s*)?(?:(?!(?:module\.)?exports\b|process\.env)[\w$]+(?:\([^)\n]*\))?(?:\.[\w$]+)+\s*=(?!=)|(?:setattr|Object\.(?:assign|defineProperty)|(?:\w+\.)*patch(?:\.object)?)\(|sys\.(?:modules|path)\b)/m;

/** Whether adding this file could change how the tests that were there come out. */
export function mayDisarm(path: string, text: string): boolean {
  return STANDS_IN.test(path) || (isTestFile(path) && /\.(py|[cm]?[jt]s|rb)$/.test(path) && PATCHES.test(text));
}

/** Data that is a fixture if only tests name it, wherever it lies. */
export function mayBeFixture(path: string): boolean {
  return (
    /\.(jsonl?|ya?ml|[ct]sv|txt|xml|html?|sql|out|expected|dat|bin|png|svg)$/i.test(path) &&
    !/(^|\/)(package(-lock)?\.json|requirements[^/]*\.txt|CMakeLists\.txt)$/.test(path)
  );
}
