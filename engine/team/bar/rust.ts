/** Whatever holds a brace without opening a block, and the marks that give items their shape. */
const TOKEN =
  /\/\/.*|\/\*[\s\S]*?\*\/|\br(#*)"[\s\S]*?"\1|"(?:[^"\\]|\\[\s\S])*"|'(?:[^'\\]|\\.[^']{0,9})'|#\[\s*(?:cfg\s*\(\s*(?:all\s*\(\s*)?test\b|(?:\w+::)*(?:rs)?test\b)|[{};]/g;

/** The items at the top of a Rust file that are there only for testing, however they are laid out. */
export function rustTestsIn(text: string): string[] {
  const items: string[] = [];
  let [depth, start] = [0, -1];
  for (const { 0: token, index } of text.matchAll(TOKEN)) {
    if (token.startsWith("#") && depth === 0 && start < 0) start = index;
    depth += Number(token === "{") - Number(token === "}");
    if (depth !== 0 || start < 0 || (token !== "}" && token !== ";")) continue;
    // An item's other attributes may stand above, and `use a::{b};` ends after its brace.
    const above = /(?:^#\[.*\][ \t\r]*\n)*$(?![\s\S])/m.exec(text.slice(Math.max(0, start - 500), start))?.[0] ?? "";
    items.push(text.slice(start - above.length, index + (text[index + 1] === ";" ? 2 : 1)));
    start = -1;
  }
  return items;
}
