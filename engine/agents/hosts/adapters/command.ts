import { statSync } from "node:fs";
import { parse } from "shell-quote";
import { unlessMissing } from "../../../system/files/read.ts";
import type { Adapter } from "../host.ts";

function isNamedFile(word: unknown): word is string {
  return (
    typeof word === "string" && /^\/[^\n]{1,250}$/.test(word) && unlessMissing(() => statSync(word).isFile()) === true
  );
}

export const command: Adapter = {
  name: "command",
  title: "The lane command",
  program: "/bin/sh",
  // The user typed the command, so its box can read the files that it names.
  account: (env, { laneCommand = "" }) => ({
    needs: { readable: parse(laneCommand.replace(/(?<=^|\s)~(?=\/)/g, "$HOME"), env).filter(isNamedFile) },
  }),
  launch({ laneCommand, model = "" }) {
    if (!laneCommand) throw new Error("--lane-command does not name one.");
    return { args: ["-c", laneCommand], env: { TEAMWORK_MODEL: model } };
  },
};
