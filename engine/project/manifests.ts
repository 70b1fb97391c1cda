/** The files that decide what a checkout must install, as globs on a file's name. */
export const LOCKFILES = [
  ...["package-lock.json", "npm-shrinkwrap.json", "pnpm-lock.yaml", "yarn.lock", "bun.lock", "bun.lockb"],
  ...["uv.lock", "poetry.lock", "Pipfile.lock", "requirements*.txt"],
  ...["Cargo.lock", "go.sum", "Gemfile.lock", "composer.lock"],
];

export const MANIFESTS = ["package.json", "pyproject.toml", "setup.py"];
