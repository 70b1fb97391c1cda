import { readFileSync } from "node:fs";
import { answerHook } from "../hooks/answer.ts";
import { say, tell } from "./output.ts";

/** The entry for `teamwork hook` as hosts call it. It runs on every tool call, so it loads neither commander nor zod. */
void answerHook(() => readFileSync(0, "utf8"), { cwd: process.cwd(), env: process.env }).then((answer) => {
  if (answer.stdout) say(answer.stdout);
  if (answer.stderr) tell(answer.stderr);
  process.exitCode = answer.exit;
});
