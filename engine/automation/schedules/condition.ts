import { runInNewContext } from "node:vm";
import { compileExpression } from "filtrex";
import { errorMessage } from "../../failure.ts";
import { oneLine } from "../../text.ts";

export interface ConditionInput {
  exitCode: number;
  output: string;
}

const MOST_CHARS = 10_000;
/** A regular expression can take years on some output, and the supervisor would wait for it. */
const MOST_MS = 2000;

const FUNCTIONS = {
  contains: (text: unknown, part: unknown): boolean => String(text).includes(String(part)),
  startsWith: (text: unknown, part: unknown): boolean => String(text).startsWith(String(part)),
  endsWith: (text: unknown, part: unknown): boolean => String(text).endsWith(String(part)),
  length: (text: unknown): number => String(text).length,
  number: (text: unknown): number => Number.parseFloat(String(text)),
};

const WORDS = ["exitCode", "output", "true", "false", "and", "or", "not", "in", "mod", ...Object.keys(FUNCTIONS)];

/** JavaScript and shell spellings that are accepted, each with its filtrex form. */
const SPELLINGS: Record<string, string> = {
  ...{ "&&": " and ", "||": " or ", "!": " not ", "===": "==", "!==": "!=", "output.length": "length(output)" },
  ...{ "output.includes(": "contains(output,", "output.contains(": "contains(output," },
  ...{ "output.startsWith(": "startsWith(output,", "output.endsWith(": "endsWith(output," },
};

const TOKEN =
  /"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'|output\.\w+\(?|[A-Za-z_$][\w.$]*|[=!]==|[=!<>~]=|&&|\|\||[^\s\d.()<>,+*/-]/g;

/**
 * Only the words above, numbers, operators and quoted text reach filtrex, so no expression can name a property or a
 * function of its own. Quoted text is passed as data, as the command's output is, and is never part of what is compiled.
 */
function translate(source: string): { expression: string; texts: Record<string, string> } {
  const texts: Record<string, string> = {};
  let quoted = 0;
  const expression = source.replace(TOKEN, (token) => {
    if (/^(["']).*\1$/s.test(token)) {
      texts[`text${++quoted}`] = token.slice(1, -1).replace(/\\(["'\\])/g, "$1");
      return ` text${quoted} `;
    }
    if (Object.hasOwn(SPELLINGS, token)) return SPELLINGS[token] ?? "";
    if (WORDS.includes(token) || /^[=!<>~]=$/.test(token)) return ` ${token} `;
    throw new Error(`${token} is not known here; use exitCode, output, ${Object.keys(FUNCTIONS).join(", ")}`);
  });
  return { expression, texts };
}

/** Whether the condition holds, or else why it gives no answer. */
export function evaluate(source: string, facts: ConditionInput): boolean | string {
  if (source.length > MOST_CHARS) return "it is over the limit of 10,000 characters for a condition";
  try {
    const { expression, texts } = translate(source);
    const test = compileExpression(expression, { extraFunctions: FUNCTIONS, constants: { true: true, false: false } });
    const result: unknown = runInNewContext("test(data)", { test, data: { ...texts, ...facts } }, { timeout: MOST_MS });
    if (result instanceof Error) throw result;
    return typeof result === "boolean" ? result : "it gives a value, where a comparison is needed";
  } catch (error) {
    // The timeout is an error of the other context, so it is no `Error` here.
    if (Reflect.get(Object(error), "code") === "ERR_SCRIPT_EXECUTION_TIMEOUT") return "it took over 2 seconds";
    return oneLine(errorMessage(error), 200).replace(/^(Parse|Lexical) error.*/, "it is not a valid expression");
  }
}
