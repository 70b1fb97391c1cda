import { PATH_VARIABLES } from "./toolchains.ts";

/** What says how programs behave, and names nothing of the user's. */
const PLAIN =
  /^(PATH|LANG(UAGE)?|LC_\w+|TZ|TERM|NO_COLOR|CI|USER|LOGNAME|PYTHONPATH|GIT_(AUTHOR|COMMITTER)_(NAME|EMAIL)|GIT_CONFIG_NOSYSTEM|(PYENV|RBENV|NODENV|ASDF_\w+|MISE_\w+)_VERSION|RUSTUP_TOOLCHAIN|GOTOOLCHAIN|CC|CXX|PKG_CONFIG_PATH|LD_LIBRARY_PATH|npm_config_nodedir)$/;

const USERS_PROXY = /^(https?|all|no)_proxy$/i;

/** A box gets only listed variables, since no rule can tell which of the rest are secrets. */
export function passedVariables(
  env: NodeJS.ProcessEnv,
  named: readonly string[],
  openNetwork: boolean,
): NodeJS.ProcessEnv {
  const passes = (name: string): boolean =>
    PLAIN.test(name) || PATH_VARIABLES.test(name) || named.includes(name) || (openNetwork && USERS_PROXY.test(name));
  return Object.fromEntries(Object.entries(env).filter(([name]) => passes(name)));
}
