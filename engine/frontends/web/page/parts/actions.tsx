import type { TargetedSubmitEvent } from "preact";
import { useState } from "preact/hooks";
import { act, type Problem } from "../server.ts";
import { Signal } from "../signal.ts";

const NOTICE_MS = 5000;

export const notice = new Signal("");
let timer: ReturnType<typeof setTimeout> | undefined;

export function announce(text: string): void {
  notice.set(text);
  clearTimeout(timer);
  timer = setTimeout(() => notice.set(""), NOTICE_MS);
}

/** A command, given once at a time. Its answer is announced, and its refusal kept for the form to show. */
export function useAction() {
  const [busy, setBusy] = useState(false);
  const [problem, setProblem] = useState<Problem>();
  const run = async (command: string, input: object): Promise<boolean> => {
    if (busy) return false;
    setBusy(true);
    const { data, problem } = await act(command, input);
    setBusy(false);
    setProblem(problem);
    if (data) announce(data.text.split("\n")[0] ?? "");
    return data !== undefined;
  };
  return { run, busy, problem };
}

/** Takes a form's submission over, and gives the fields that were filled in. */
export function submitted(event: TargetedSubmitEvent<HTMLFormElement>): Record<string, string> {
  event.preventDefault();
  const fields = [...new FormData(event.currentTarget)].map(([name, value]) => [name, String(value).trim()]);
  return Object.fromEntries(fields.filter(([, value]) => value !== ""));
}
