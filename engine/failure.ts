export const Exit = { yes: 0, no: 1, unanswered: 2, idle: 3, waiting: 4, running: 5 } as const;
export type ExitCode = (typeof Exit)[keyof typeof Exit];

/** Every answer other than yes: a stable code for programs, the cause, and the step that clears it. */
export class Failure extends Error {
  /** Shown between the message and the hint, such as the end of a failed command's output. */
  detail?: string;
  /** Further fields of the JSON document, beside `error`. */
  data?: object;

  constructor(
    readonly exit: ExitCode,
    readonly code: string,
    message: string,
    readonly hint: string,
  ) {
    super(message);
  }

  with(extra: { detail?: string; data?: object }): this {
    return Object.assign(this, extra);
  }
}

/** A rule said no, or a check failed. */
export function refusal(code: string, message: string, hint: string): Failure {
  return new Failure(Exit.no, code, message, hint);
}

/** The question could not be answered: bad input, an unknown id, an unreadable store. */
export function cannotAnswer(code: string, message: string, hint: string): Failure {
  return new Failure(Exit.unanswered, code, message, hint);
}

export function nothingToDo(code: string, message: string, hint: string): Failure {
  return new Failure(Exit.idle, code, message, hint);
}

export function errorCode(error: unknown): string | undefined {
  return error instanceof Error && "code" in error ? String(error.code) : undefined;
}

export function errorMessage(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** The cause and the step that clears it, for a failure that is told and not thrown. */
export function failureText({ message, hint }: Failure): string {
  return `${message} ${hint}`;
}

export function asFailure(error: unknown): Failure {
  if (error instanceof Failure) return error;
  if (error instanceof Error && "syscall" in error) {
    return cannotAnswer(
      "system-error",
      error.message,
      "Check the path, its permissions and free space, then try again.",
    );
  }
  const detail = error instanceof Error ? error.stack : undefined;
  return cannotAnswer("internal-error", errorMessage(error), "This is a fault in teamwork; please report it.").with({
    detail,
  });
}

export function badInput(message: string, hint: string): Failure {
  return cannotAnswer("bad-input", message, hint);
}
