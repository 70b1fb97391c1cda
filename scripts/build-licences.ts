import { readFileSync, writeFileSync } from "node:fs";
import glob from "fast-glob";
import type { Plugin } from "rolldown";

/** `install` copies the bundle without its packages, so the bundle carries their licences. */
export function licences(file: string): Plugin {
  return {
    name: "licences",
    writeBundle() {
      const folders = new Set(
        [...this.getModuleIds()].flatMap((id) => /^\/.*node_modules\/(?:@[^/]+\/)?[^/]+/.exec(id) ?? []),
      );
      const notices = [...folders]
        .sort()
        .flatMap((cwd) =>
          glob
            .sync("licen[cs]e*", { cwd, caseSensitiveMatch: false, absolute: true })
            .map((file) => `${cwd.split("node_modules/").at(-1)}\n\n${readFileSync(file, "utf8")}`),
        );
      writeFileSync(file, notices.join("\n\n"));
    },
  };
}
