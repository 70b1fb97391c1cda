import { oneLine } from "../../text.ts";

const [QUOTE, COLON, OPEN, CLOSE, SLASH, BACKSLASH] = [...'":{}/\\'].map((mark) => mark.charCodeAt(0));

/**
 * Names the first key that an object gives twice, of which a parser would keep the last in silence. The text must have
 * parsed already, as JSON with or without comments. `within` is for a text that is one line of a file.
 * It only steps over tokens: a parser that reports each key takes many times as long as `JSON.parse`.
 */
export function repeatedKeyIn(text: string, within?: "line"): string | undefined {
  const open: Set<string>[] = [];
  let [start, end] = [0, 0];
  for (let at = 0; at < text.length; at++) {
    const code = text.charCodeAt(at);
    if (code === QUOTE) {
      start = at;
      end = at = endOfString(text, at);
    } else if (code === OPEN) open.push(new Set());
    else if (code === CLOSE) open.pop();
    else if (code === SLASH) at = endOfComment(text, at);
    else if (code === COLON) {
      const spelt = text.slice(start + 1, end);
      const key: string = spelt.includes("\\") ? JSON.parse(`"${spelt}"`) : spelt;
      const keys = open.at(-1);
      if (keys?.has(key))
        return `${within ? "" : `line ${lineAt(text, start)} `}gives the key ${oneLine(key, 80) || '""'} a second time`;
      keys?.add(key);
    }
  }
  return undefined;
}

function endOfString(text: string, start: number): number {
  for (let end = text.indexOf('"', start + 1); end >= 0; end = text.indexOf('"', end + 1)) {
    let escapes = 0;
    while (text.charCodeAt(end - escapes - 1) === BACKSLASH) escapes++;
    if (escapes % 2 === 0) return end;
  }
  return text.length;
}

function endOfComment(text: string, start: number): number {
  const closer = text[start + 1] === "*" ? "*/" : "\n";
  const end = text.indexOf(closer, start + 2);
  return end < 0 ? text.length : end + closer.length - 1;
}

function lineAt(text: string, offset: number): number {
  let line = 1;
  for (let at = text.indexOf("\n"); at >= 0 && at < offset; at = text.indexOf("\n", at + 1)) line++;
  return line;
}
