import { refusal } from "../../failure.ts";
import { printable } from "../../text.ts";
import { hideHome } from "../files/home.ts";
import type { Range } from "./scan.ts";

export const MASK = "[secret]";

/** Loading the rule set takes longer than a whole command, so text is first checked for anything like a secret. */
const MIGHT_HOLD_SECRET =
  /(?<![A-Za-z\d])(?![\da-f]+(?![A-Za-z\d]))[A-Za-z\d]{16}|[_-][\da-f]{24}|(?<![\w+/=-])(?![\da-f]+(?![\w+/=-]))[\w+/=-]{40}|:\/\/[^\s/]*@|PRIVATE KEY/;

/** Shapes that the rule set leaves out or knows only at one exact length. */
const FURTHER_SHAPES = new RegExp(
  [
    /\b(?:sk-|glpat-|gh[pousr]_|github_pat_|xox[abprs]-|AIza|hf_|[sr]k_live_)(?=[\w-]{0,80}[\dA-Z])[\w-]{20,}/,
    /\b(?:AKIA|ASIA)[A-Z\d]{16}\b/,
    /(?<![\w-])eyJ[\w-]{8,}\.eyJ[\w-]{8,}\.[\w-]{8,}/,
    /(?<=\b[Bb]earer )(?=[\w.~+/-]*\d)[\w.~+/-]{20,}=*/,
    /(?<=\b[Aa]uthorization: (?:Basic|[Tt]oken) )[\w+/]{12,}=*/,
    /(?<=:\/\/[^\s/:@]{1,200}:)(?!\$)[^\s/@]{3,200}(?=@)/,
  ]
    .map((shape) => shape.source)
    .join("|"),
  "g",
);

/** A piece of each of those shapes. */
const FURTHER_CUES = /\bsk-|glpat-|gh[pousr]_|github_pat_|xox|AIza|hf_|k_live_|A[KS]IA|\.eyJ|earer |ization: |:\/\//g;

const PRIVATE_KEY = /-----BEGIN [A-Z ]{0,20}PRIVATE KEY-----\s[\s\S]*?(?:-----END [A-Z ]{0,20}PRIVATE KEY-----|$)/g;

const SECRET_NAME =
  /(?:passw(?:or)?d|passphrase|_pass|_pwd|secret|token|(?:api|access|secret|private)[_-]?key)\\?["']? ?[=:]/i;

/** What is assigned to such a name, unless it is a plain word, a number, a variable, a call or a path. */
const ASSIGNED_SECRET = new RegExp(
  `(?<=${SECRET_NAME.source}${/ ?\\?["']?/.source})` +
    /(?![./~])(?=[\w+/.!@#%^*~-]{0,80}\d)(?=[\d_+/.!@#%^*~-]{0,80}[a-z])[\w+/.!@#%^*~-]{8,200}(?![\w+/.!@#%^*~(-])(?<!\.[a-z]{1,4})=*/
      .source,
  "gi",
);

const EMAIL =
  /(?<![\w.+%-])(?!git@)[\w.+%-]{1,64}@(?!\d+\.\d)(?:[A-Za-z\d-]{1,63}\.){1,8}(?!(?:png|jpe?g|svg|gif|webp|[jt]sx?|json|md|ya?ml|tgz|service)\b)[A-Za-z]{2,24}\b/g;

const ANY_HOME = /(?:(?<![\w.~/-])|(?<=file:\/\/))\/(?:home|Users)\/[\w.-]+|\b[A-Z]:\\+Users\\+[\w.-]+/g;

/** The matches on the lines that hold a cue. A look-behind is tried at every character, which is slow on a long text. */
function rangesNear(text: string, cue: RegExp, pattern: RegExp): Range[] {
  const ranges: Range[] = [];
  cue.lastIndex = 0;
  for (let found = cue.exec(text); found; found = cue.exec(text)) {
    const start = text.lastIndexOf("\n", found.index) + 1;
    cue.lastIndex = text.indexOf("\n", found.index) + 1 || text.length;
    for (const { index, 0: match } of text.slice(start, cue.lastIndex).matchAll(pattern))
      ranges.push([start + index, start + index + match.length]);
  }
  return ranges;
}

function replaceRanges(text: string, ranges: Range[], mark: string): string {
  let replaced = "";
  let done = 0;
  for (const [start, end] of ranges.sort(([a], [b]) => a - b)) {
    if (start >= done) replaced += text.slice(done, start) + mark;
    done = Math.max(done, end);
  }
  return replaced + text.slice(done);
}

export const SECRET_VARIABLE =
  /(KEY|TOKEN|SECRET|PASSW(OR)?D|PASSPHRASE|CREDENTIALS?|(?<!BY|COM|MULTI|ASK)PASS|_(PWD?|PAT|AUTH))(_?\d+)?$/i;

const SHORTEST = 7;
let secretValues: string[] | undefined;

/** The values of this process's variables whose names say that they are secret. */
function valuesInEnvironment(): string[] {
  secretValues ??= Object.keys(process.env)
    .filter((name) => SECRET_VARIABLE.test(name))
    .map((name) => process.env[name] ?? "")
    // A short or plain word would mask ordinary text wherever it appears.
    .filter(
      (value) =>
        /^[^/~]/.test(value) &&
        (value.length >= 12 || (value.length >= SHORTEST && /[a-z]/i.test(value) && /[^a-z_.-]/i.test(value))),
    )
    // In a database's address, a password is known by its name, however plain it is.
    .concat(process.env.TEAMWORK_STORE?.match(/password\s*=\s*(?:'(?:[^'\\]|\\.)*'|(?:[^\s\\]|\\.)+)/g) ?? []);
  return secretValues;
}

export async function findSecrets(text: string): Promise<Range[]> {
  const ranges = rangesNear(text, FURTHER_CUES, FURTHER_SHAPES);
  for (const value of text.length < SHORTEST ? [] : valuesInEnvironment()) {
    for (let at = text.indexOf(value); at >= 0; at = text.indexOf(value, at + value.length))
      ranges.push([at, at + value.length]);
  }
  for (const shapes of SECRET_NAME.test(text) ? [PRIVATE_KEY, ASSIGNED_SECRET] : [PRIVATE_KEY])
    for (const match of text.matchAll(shapes)) ranges.push([match.index, match.index + match[0].length]);
  const might = (holdsLongToken(text) || /:\/\/|PRIVATE KEY/.test(text)) && MIGHT_HOLD_SECRET.test(text);
  return might ? ranges.concat(await (await import("./scan.ts")).scanForSecrets(text)) : ranges;
}

const TOKEN_CHARS = 16;
const IN_TOKEN = Uint8Array.from({ length: 128 }, (_, code) => Number(/[\w+/=-]/.test(String.fromCharCode(code))));

/** Checks each window from its last character backward, so that most characters of prose are skipped. */
function holdsLongToken(text: string): boolean {
  for (let start = 0; start + TOKEN_CHARS <= text.length; ) {
    let end = start + TOKEN_CHARS;
    while (end > start && IN_TOKEN[text.charCodeAt(end - 1)]) end--;
    if (end === start) {
      while (IN_TOKEN[text.charCodeAt(end)]) end++;
      // A short path is made of the same characters.
      if (end - start >= 40 || /[\w-]{16}/.test(text.slice(start, end))) return true;
    }
    start = end;
  }
  return false;
}

/** Whether `maskText` could change the text. It is quick and errs toward yes. */
export function mayNeedMasking(text: string): boolean {
  return (
    /[@\\]|\/home\/|\/Users\/|\.eyJ|PRIVATE KEY|earer |ization: /.test(text) ||
    holdsLongToken(text) ||
    (/[=:]/.test(text) && SECRET_NAME.test(text)) ||
    (text.includes("/") && hideHome(text) !== text) ||
    (text.length >= SHORTEST && valuesInEnvironment().some((value) => text.includes(value)))
  );
}

export async function maskSecrets(text: string): Promise<string> {
  return replaceRanges(text, await findSecrets(text), MASK);
}

/** Line by line, so that a key of many lines moves no line that follows it. */
export async function maskSecretLines(text: string): Promise<string> {
  const ranges = (await findSecrets(text)).flatMap(([start, end]) =>
    [...text.slice(start, end).matchAll(/[^\n]+/g)].map(
      ({ index, 0: line }): Range => [start + index, start + index + line.length],
    ),
  );
  return replaceRanges(text, ranges, MASK);
}

/** Masks secrets, home paths and e-mail addresses. A record cannot be changed once it is hashed. */
export async function maskText(text: string): Promise<string> {
  const masked = hideHome(await maskSecrets(text), "~");
  return maskAddresses(replaceRanges(masked, rangesNear(masked, /\/home\/|Users/g, ANY_HOME), "~"));
}

export function maskAddresses(text: string): string {
  return replaceRanges(text, rangesNear(text, /@/g, EMAIL), "[e-mail]");
}

/** A command is stored to be run again, so it cannot be masked. */
export async function requireNoSecret(command: string): Promise<void> {
  if ((await findSecrets(command)).length === 0) return;
  const hint = "Put the secret in an environment variable, and write $NAME in the command, in single quotes.";
  throw refusal("secret-in-command", "That command holds a secret, and commands are stored in the ledger.", hint);
}

/** A program's output as plain, masked lines. Mask before cutting: half of a secret would not be recognised. */
export function maskOutput(output: string): Promise<string> {
  // biome-ignore lint/suspicious/noControlCharactersInRegex: progress bars erase and redraw their line
  return maskText(printable(output.replace(/\x1b\[\d*K/g, "").replace(/\r(?!\n)/g, "\n")));
}

/** A remote's address, or what git says of one, with no user name, password or token in it. */
export function withoutCredentials(text: string): string {
  return text.replace(/\b([a-z][a-z\d+.-]{0,20}:\/\/)(?!git@)[^\s/]*@/gi, "$1");
}

/** What git says of a remote. The user name in its address may be a token of no known shape. */
export function maskRemoteOutput(output: string): Promise<string> {
  return maskText(withoutCredentials(output));
}
