import type { ComponentChildren } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { offlineSince } from "../connection.ts";
import { announce } from "../notice.ts";
import { act, type Problem, UNREACHABLE } from "../server.ts";

const NO_REPLY: Problem = { message: "No reply came.", hint: "Send it again: it will not be done twice." };

/** A hint about flags is of no use on a page. */
function forThePage(problem: Problem): Problem {
  if (problem === UNREACHABLE) return NO_REPLY;
  return problem.hint?.includes("--help") ? { ...problem, hint: undefined } : problem;
}

/** A command, given once at a time. Its answer is announced, and its refusal kept for the form to show. */
export function useAction() {
  const isUnderWay = useRef(false);
  const [busy, setBusy] = useState(false);
  const [problem, setProblem] = useState<Problem>();
  useLayoutEffect(
    () => offlineSince.listen((since) => since ?? setProblem((last) => (last === NO_REPLY ? undefined : last))),
    [],
  );
  const run = async (command: string, input: object): Promise<{ done: boolean; problem?: Problem }> => {
    if (isUnderWay.current) return { done: false };
    isUnderWay.current = true;
    setBusy(true);
    setProblem(undefined);
    const answer = await act(command, input);
    const problem = answer.problem && forThePage(answer.problem);
    isUnderWay.current = false;
    setBusy(false);
    setProblem(problem);
    if (answer.data)
      announce(
        answer.data.text
          .split("\n")
          .filter((line) => /^\S/.test(line) && !line.startsWith("Next:"))
          .slice(0, 3)
          .join(" "),
      );
    return { done: answer.data !== undefined, problem };
  };
  return { run, busy, problem, setProblem };
}

/** Each has its own state, so one that is slow holds up no other. */
export function ActionButton(props: {
  command: string;
  input: object;
  label?: string;
  class?: string;
  isCurrent?: boolean;
  children: ComponentChildren;
}) {
  const { run, busy } = useAction();
  const onClick = async (): Promise<void> => {
    const { problem } = props.isCurrent ? { problem: undefined } : await run(props.command, props.input);
    if (problem) announce([problem.message, problem.detail?.slice(-300), problem.hint].filter(Boolean).join(" "), true);
  };
  return (
    <button
      type="button"
      class={props.class}
      aria-label={props.label}
      aria-current={props.isCurrent}
      aria-busy={busy}
      onClick={onClick}
    >
      {props.children}
    </button>
  );
}
