import { readFileSync } from "node:fs";
import type { Plugin, RolldownOptions } from "rolldown";
import { licences } from "./build-licences.ts";
import { filesMatching } from "./files-matching.ts";

const PAGE = "engine/frontends/web/page";

/** The style sheets are joined into one, in the order of their names. */
function staticFiles(): Plugin {
  const read = (pattern: string): string =>
    filesMatching(`${PAGE}/${pattern}`)
      .map((path) => readFileSync(path, "utf8"))
      .join("\n");
  return {
    name: "static-files",
    generateBundle() {
      for (const name of ["index.html", "icon.svg"])
        this.emitFile({ type: "asset", fileName: name, source: read(name) });
      this.emitFile({ type: "asset", fileName: "board.css", source: read("styles/*.css") });
    },
  };
}

export const webBuilds: RolldownOptions[] = [
  {
    input: { board: `${PAGE}/main.tsx` },
    platform: "browser",
    tsconfig: `${PAGE}/tsconfig.json`,
    plugins: [staticFiles(), licences("dist/web/Licences.txt")],
    output: { dir: "dist/web", format: "esm", minify: true },
  },
];
