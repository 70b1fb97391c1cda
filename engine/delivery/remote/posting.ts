import { maskText } from "../../system/secrets/mask.ts";
import { printable } from "../../text.ts";

/** GitHub refuses a body of more than 65,536. */
const MOST_CHARS = 60_000;

/**
 * Markdown as it may be posted under the user's name. Secrets are masked. Outside code, it can mention nobody, close
 * no issue, and give GitLab no command.
 */
export async function fitToPost(markdown: string): Promise<string> {
  const masked = printable(await maskText(markdown));
  const cut =
    masked.length > MOST_CHARS
      ? `${masked.slice(0, masked.lastIndexOf("\n", MOST_CHARS))}\n\nThe rest is cut off.`
      : masked;
  return cut.replace(
    /\\[\\`]|(?<!`)(`+)(?!`).*?(?<!`)\1(?!`)|(@(?=\w)|[#!](?=\d)|\bGH(?=-\d)|\/(?=(?:issues|pulls?|work_items)\/\d))|^(\s*)(?=\/)/gims,
    (found, _code, sign, lead) => (sign === undefined && lead === undefined ? found : `${found}&#8203;`),
  );
}
