/** `engines` in package.json says the same. Node 21 lacks parts of what 20.19 has. */
function isSupported(version: string): boolean {
  const [major = 0, minor = 0] = version.split(".").map(Number);
  return major >= 22 || (major === 20 && minor >= 19);
}

/** Why teamwork cannot run on this system and version of Node, if it cannot. */
export function objectionToRuntime(
  platform: NodeJS.Platform,
  version: string,
): { code: string; message: string; hint: string } | undefined {
  if (platform === "win32") {
    return {
      code: "unsupported-system",
      message: "teamwork does not run on Windows itself. It needs Linux, as in WSL, or macOS.",
      hint: "Run `wsl --install`, then install this package, Node and git inside WSL.",
    };
  }
  if (isSupported(version)) return undefined;
  return {
    code: "too-old",
    message: `Node ${version} is too old: teamwork needs Node 20.19 or a later 20, or Node 22 or later.`,
    hint: `Install a newer Node, such as with \`nvm install 24\`. This one is ${process.execPath}.`,
  };
}
