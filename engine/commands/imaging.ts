import { configuredGenerators, SVG } from "../agents/models/imaging.ts";
import { bareCommand } from "./core/command.ts";

bareCommand({
  name: "imaging probe",
  summary: "Say, offline, which image generator is configured: a cloud one, else a local one, else SVG",
  access: { effect: "probes", who: "anyone", from: "mcp" },
  needsNoTeam: true,
  runBare(_, { env }) {
    const configured = configuredGenerators(env);
    return { ...(configured[0] ?? SVG), configured };
  },
  text: ({ kind, name, source }) =>
    kind === "svg"
      ? "svg: no image generator is configured, so draw images as SVG."
      : `${kind}: ${name} (${source}). It is configured; it was not called.`,
});
