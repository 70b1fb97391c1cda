import { readFileSync } from "node:fs";
import glob from "fast-glob";
import type { Plugin, RolldownOptions } from "rolldown";

const PAGE = "engine/web/page";

/** The style sheets are joined into one, in the order of their names. */
function staticFiles(): Plugin {
  const read = (pattern: string): string =>
    glob
      .sync(`${PAGE}/${pattern}`)
      .sort()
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
    plugins: [staticFiles()],
    output: { dir: "dist/web", format: "esm", minify: true },
  },
];
