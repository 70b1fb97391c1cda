import type { HostEvent, Shown } from "../host.ts";

/** Hosts add and change fields between versions, so a field that is missing or of another type reads as absent. */
export function field(json: unknown, path: string): unknown {
  return path.split(".").reduce((value, key) => (value instanceof Object ? Reflect.get(value, key) : undefined), json);
}

export function textAt(json: unknown, path: string): string | undefined {
  const value = field(json, path);
  return typeof value === "string" ? value : undefined;
}

export function amountAt(json: unknown, path: string): number | undefined {
  const value = field(json, path);
  return typeof value === "number" && Number.isFinite(value) && value >= 0 ? value : undefined;
}

export function listAt(json: unknown, path: string): unknown[] {
  const value = field(json, path);
  return Array.isArray(value) ? value : [];
}

/** A string, or the text in a list of content blocks. */
export function contentAt(json: unknown, path: string): string {
  return (
    textAt(json, path) ??
    listAt(json, path)
      .flatMap((block) => textAt(block, "text") ?? [])
      .join("\n")
  );
}

export function shown(type: Shown, text: string | undefined): HostEvent[] {
  return text ? [{ type, text }] : [];
}

export function modelAt(json: unknown, path: string): HostEvent[] {
  const model = textAt(json, path);
  return model ? [{ type: "model", model }] : [];
}

export function conversationAt(json: unknown, path: string): HostEvent[] {
  const id = textAt(json, path);
  return id ? [{ type: "conversation", id }] : [];
}

/** `path` leads to the number of tokens that were read from the provider's cache. */
export function cacheHitAt(json: unknown, path: string): HostEvent[] {
  return amountAt(json, path) ? [{ type: "cached", hit: true }] : [];
}

/** The last of a transcript's lines of JSON that has something at `path`. */
export function lastLineWith(transcript: string, path: string): unknown {
  const name = JSON.stringify(path.split(".").at(-1));
  for (const line of transcript.split("\n").reverse()) {
    const json = line.includes(name) ? parseLine(line) : undefined;
    if (field(json, path) !== undefined) return json;
  }
  return undefined;
}

export function parseLine(line: string): unknown {
  try {
    return line.startsWith("{") ? JSON.parse(line) : undefined;
  } catch {
    return undefined;
  }
}

/** A shell command, or else the tool and what it was aimed at. */
export function toolCall(tool: string | undefined, input: unknown): HostEvent[] {
  const target = ["file_path", "filePath", "path", "pattern"].map((key) => textAt(input, key)).find(Boolean);
  const command = textAt(input, "command");
  return command ? shown("ran", command) : shown("noted", [tool, target].filter(Boolean).join(" "));
}
