/** The files that decide what a checkout must install, as globs on a file's name. */
export const LOCKFILES = [
  ...["package-lock.json", "npm-shrinkwrap.json", "pnpm-lock.yaml", "yarn.lock", "bun.lock", "bun.lockb"],
  ...["uv.lock", "poetry.lock", "Pipfile.lock", "requirements*.txt"],
  ...["Cargo.lock", "go.sum", "Gemfile.lock", "composer.lock"],
];

export const MANIFESTS = ["package.json", "pyproject.toml", "setup.py"];

export const INSTALL_SETTINGS = [
  ...["pnpm-workspace.yaml", ".yarnrc.yml", ".npmrc", "setup.cfg", "Gemfile", "*.gemspec"],
  // What patch-package and Prisma write among the packages follows from these.
  ...["*+*.patch", "schema.prisma"],
];

/** What else says which tools a project uses. */
export const DETECTED_FROM = [
  ...["pnpm-workspace.yaml", ".yarnrc.yml", "setup.cfg", "tox.ini"],
  ...["Cargo.toml", "go.mod", "go.work", "Gemfile", "pom.xml", "Makefile", "justfile", "Justfile", "Taskfile.yml"],
  ...["build.gradle", "build.gradle.kts", "settings.gradle", "settings.gradle.kts"],
  ...["*.sln", "*.slnx", "*.csproj", "*.fsproj", "*.vbproj"],
  ...[".gitlab-ci.yml", ".travis.yml", ".circleci/config.yml", "workflows/*.yml", "workflows/*.yaml"],
];

/** One that a tool writes. It belongs to whatever task changes it, and is never mere output. */
export function isLockfile(path: string): boolean {
  return LOCKFILES.includes(path.slice(path.lastIndexOf("/") + 1));
}
