import { findProgram } from "../../system/process/programs.ts";

interface Generator {
  kind: "cloud" | "local" | "svg";
  name: string;
  /** The variable or program that shows it to be there; never a variable's value. */
  source?: string;
}

interface Sign {
  kind: Generator["kind"];
  name: string;
  variables?: string[];
  program?: string;
}

/** In the order of preference. */
const SIGNS: Sign[] = [
  { kind: "cloud", name: "OpenAI", variables: ["OPENAI_API_KEY"] },
  { kind: "cloud", name: "Gemini", variables: ["GEMINI_API_KEY", "GOOGLE_API_KEY"] },
  { kind: "cloud", name: "Stability AI", variables: ["STABILITY_API_KEY"] },
  { kind: "cloud", name: "Replicate", variables: ["REPLICATE_API_TOKEN"] },
  { kind: "cloud", name: "fal", variables: ["FAL_KEY"] },
  { kind: "local", name: "ComfyUI", variables: ["COMFYUI_URL"], program: "comfy" },
  { kind: "local", name: "Stable Diffusion web UI", variables: ["SD_WEBUI_URL"] },
  { kind: "local", name: "InvokeAI", program: "invokeai-web" },
  { kind: "local", name: "MFLUX", program: "mflux-generate" },
];

export const SVG: Generator = { kind: "svg", name: "SVG" };

/** The generators that are configured, the preferred first. Nothing is called or started, so none is known to work. */
export function configuredGenerators(env: NodeJS.ProcessEnv): Generator[] {
  return SIGNS.flatMap(({ kind, name, variables = [], program }) => {
    const installed = program !== undefined && findProgram(program, env);
    const source = variables.find((each) => env[each]?.trim()) ?? (installed ? `${program} on the PATH` : undefined);
    return source === undefined ? [] : { kind, name, source };
  });
}
