import { existsSync, readdirSync, readlinkSync, realpathSync } from "node:fs";
import { homedir } from "node:os";
import { basename, delimiter, dirname, isAbsolute, join, resolve } from "node:path";
import { bestEffort } from "../system/files/write.ts";
import { isInside } from "../system/git/locate.ts";

/** The system's own software and settings, on Linux and on macOS. */
const SYSTEM = [
  ...["/usr", "/bin", "/sbin", "/lib", "/lib32", "/lib64", "/libx32", "/etc", "/opt", "/sys", "/nix", "/gnu", "/snap"],
  ...["/etc/resolv.conf", "/etc/ssl/certs", "/var/cache/fontconfig"],
  ...["/System", "/Library", "/Applications", "/private/var/db", "/private/var/select", "/private/var/run/resolv.conf"],
];

/** What root, and only root, could otherwise read among those. */
export const SYSTEM_SECRETS = [
  ...["shadow", "shadow-", "gshadow", "gshadow-", "ssh", "ssl/private", "sudoers", "sudoers.d"].map(
    (name) => `/etc/${name}`,
  ),
  "/Library/Keychains",
];

/** Version managers and the like, which programs on the PATH call into, by their place under the home folder. */
const UNDER_HOME = [
  ...[
    ".nvm",
    ".volta",
    ".fnm",
    ".local/share/fnm",
    ".nodenv",
    ".pyenv",
    ".rustup",
    ".rbenv",
    ".rvm",
    ".sdkman",
    ".goenv",
  ],
  ...[".rubies", ".jenv", ".jdks", ".m2/toolchains.xml", ".ruby-version"],
  ...[".asdf", ".tool-versions", ".local/share/mise", ".local/state/mise/trusted-configs", ".python-version"],
  ...[".local/lib", ".local/share/uv/python", ".cache/ms-playwright", "Library/Caches/ms-playwright"],
];

/** Variables that name a folder or file of a toolchain, or the certificates that it trusts. A box gets both. */
export const PATH_VARIABLES =
  /^(NVM_DIR|VOLTA_HOME|FNM_DIR|(PYENV|RBENV|NODENV|GOENV|DOTNET)_ROOT|RUSTUP_HOME|(MISE|ASDF)_DATA_DIR|ASDF_DIR|SDKMAN_DIR|(JAVA|MAVEN|M2|GRADLE|ANDROID)_HOME|GOROOT|CONDA_PREFIX|VIRTUAL_ENV|PLAYWRIGHT_BROWSERS_PATH|DEVELOPER_DIR|SDKROOT|NODE_EXTRA_CA_CERTS|SSL_CERT_(FILE|DIR)|(REQUESTS|CURL|AWS)_CA_BUNDLE|PIP_CERT|GIT_SSL_CAINFO|CARGO_HTTP_CAINFO)$/;

/** The paths that are inside no other of them. */
export function outermost(paths: readonly string[]): string[] {
  const kept: string[] = [];
  for (const path of paths.toSorted((a, b) => a.length - b.length))
    if (!kept.some((outer) => isInside(outer, path))) kept.push(path);
  return kept;
}

/** Each path that exists, also as it is known once its links are followed. */
export function withRealPaths(paths: readonly string[]): string[] {
  return [...new Set(paths.flatMap((path) => (existsSync(path) ? [path, realpathSync.native(path)] : [])))];
}

/** All of an installation that a folder of programs belongs to; only that folder, where its parent is something else too. */
function installationOf(folder: string): string {
  const packages = /^.*?\/node_modules(?=\/|$)/.exec(folder)?.[0];
  if (packages) return packages;
  const parent = dirname(folder);
  const has = (name: string): boolean => existsSync(join(parent, name));
  if (basename(parent) === ".local") return folder;
  if (basename(folder) === "shims") return parent;
  return /^s?bin$/.test(basename(folder)) && (has("lib") || has("libexec")) && !has(".git") ? parent : folder;
}

/** What a program needs beside itself. One that lies loose, as in a folder of downloads, brings nothing along. */
export function programPaths(program: string): string[] {
  const real = realpathSync.native(program);
  const isInstalled = /\/(node_modules\/|(s?bin|shims)\/[^/]+$)/.test(real);
  return [program, isInstalled ? installationOf(dirname(real)) : real];
}

/** The system and the user's toolchains. Nothing that holds the home folder or the project is among them. */
export function toolchainPaths(env: NodeJS.ProcessEnv, project: string): string[] {
  const system = withRealPaths(SYSTEM);
  const isSystem = (path: string): boolean => system.some((folder) => isInside(folder, path));
  const own = withRealPaths([homedir(), project]);
  const isSafe = (path: string): boolean => !own.some((each) => isInside(path, each)) && !isInside(project, path);
  const folders = withRealPaths((env.PATH ?? "").split(delimiter).filter((folder) => isAbsolute(folder)));
  const found = new Set([
    ...UNDER_HOME.map((name) => join(homedir(), name)),
    ...Object.entries(env).flatMap(([name, path]) =>
      PATH_VARIABLES.test(name) && path && isAbsolute(path) ? path : [],
    ),
    ...programPaths(process.execPath),
    ...folders.flatMap((folder) => [folder, installationOf(folder)]),
  ]);
  for (const folder of folders.filter((each) => isSafe(each) && !/^\/(usr\/)?s?bin$/.test(each))) {
    bestEffort(() => {
      for (const entry of readdirSync(folder, { withFileTypes: true }).filter((each) => each.isSymbolicLink())) {
        const target = resolve(folder, readlinkSync(join(folder, entry.name)));
        if (!isSystem(target) && existsSync(target)) for (const path of programPaths(target)) found.add(path);
      }
    });
  }
  return outermost([...system, ...withRealPaths([...found].filter(isSafe)).filter(isSafe)]);
}
