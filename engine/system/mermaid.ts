import { oneLine } from "../text.ts";

/** For use inside quotes. All but letters, digits and plain punctuation becomes an entity, so no text is read as Mermaid. */
export function mermaidText(text: string): string {
  return oneLine(text, 60).replace(/[^\p{L}\p{N} .,:-]|:(?! )/gu, (mark) => `#${mark.codePointAt(0)};`);
}
