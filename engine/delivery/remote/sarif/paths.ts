import { existsSync } from "node:fs";
import { isAbsolute, join, relative } from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";
import { type ArtifactLocation, entryOf, type Run } from "./schema.ts";

const ABSOLUTE = /^(?:[a-z][a-z\d+.-]*:|\/)/i;

/** The location's own URI, and then that URI under each base in turn. A base that the log leaves open is the checkout. */
function urisOf({ originalUriBaseIds }: Run, location: ArtifactLocation): string[] {
  const uris = [location.uri ?? ""];
  const seen = new Set<ArtifactLocation>();
  let base = entryOf(originalUriBaseIds, location.uriBaseId);
  for (
    ;
    base && !seen.has(base) && !ABSOLUTE.test(uris.at(-1) ?? "");
    base = entryOf(originalUriBaseIds, base.uriBaseId)
  ) {
    seen.add(base);
    uris.push((base.uri ?? "").replace(/[^/]$/, "$&/") + uris.at(-1));
  }
  return uris;
}

function pathUnder(root: string, uri: string, checkout: string): string | undefined {
  try {
    const [from = "", to = ""] = [root, uri].map((each) => fileURLToPath(new URL(each, pathToFileURL(`${checkout}/`))));
    const path = relative(from, to) || ".";
    return path.startsWith("../") || isAbsolute(path) ? undefined : path;
  } catch {
    return undefined;
  }
}

/** A scanner in a container saw the checkout elsewhere: where its log says, or under a base that fits the files. */
function located(run: Run, location: ArtifactLocation, checkout: string): string {
  const uris = urisOf(run, location);
  const whole = uris.at(-1) ?? "";
  const mapped = (run.versionControlProvenance ?? []).flatMap(
    ({ mappedTo }) => (mappedTo && urisOf(run, mappedTo).at(-1)) || [],
  );
  const under = (root: string, uri = whole): string | undefined => pathUnder(root, uri, checkout);
  const fitting = (): string | undefined =>
    uris.map((uri) => under(".", uri)).findLast((path) => path && existsSync(join(checkout, path)));
  return under(".") ?? mapped.map((root) => under(root)).find(Boolean) ?? fitting() ?? whole;
}

/** From the checkout, or else as a URI. A member of an archive follows the archive's path. */
export function pathOf(run: Run, given: ArtifactLocation | null | undefined, checkout: string): string | undefined {
  let artifact = run.artifacts?.[given?.index ?? -1];
  let location = given?.uri ? given : artifact?.location;
  let inner = "";
  const seen = new Set([artifact]);
  for (let parent = run.artifacts?.[artifact?.parentIndex ?? -1]; parent && !seen.has(parent); ) {
    inner = `/${location?.uri?.replace(/^\//, "") ?? ""}${inner}`;
    seen.add(parent);
    [artifact, location] = [parent, parent.location];
    parent = run.artifacts?.[artifact.parentIndex ?? -1];
  }
  return location?.uri ? located(run, location, checkout) + inner : undefined;
}
