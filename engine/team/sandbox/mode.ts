export const SANDBOX_MODES = ["on", "network", "off", "none"] as const;

/** `off` boxes the lanes and not the project's commands; `none` boxes nothing. */
export type SandboxMode = (typeof SANDBOX_MODES)[number];

/** A lane command is the user's own program, so it is boxed only where a box is asked for, or was for it before. */
export function sandboxMode(host: string, typed: SandboxMode | undefined, wasBoxed = false): SandboxMode {
  if (host !== "command" || wasBoxed) return typed ?? "on";
  return typed === "on" || typed === "network" ? typed : "none";
}

/** What a person must know before leaving the team alone. */
export function modeText(mode: SandboxMode): string {
  return {
    on: "Lanes and the project's commands run in a sandbox, which reaches the model and package registries.",
    network: "Lanes and the project's commands run in a sandbox, with all of your network.",
    off: "Lanes run in a sandbox, but with --sandbox off the project's commands run with your rights.",
    none: "There is no sandbox: lanes have your rights.",
  }[mode];
}
