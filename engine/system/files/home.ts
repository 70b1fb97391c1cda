import { homedir } from "node:os";

/** Stands for the home folder in a stored command or path, which must work again when it is read back. */
const HOME_MARK = "<home>";

export function hideHome(text: string, mark = HOME_MARK): string {
  const home = homedir().replace(/\/$/, "");
  if (home === "" || !text.includes(home)) return text;
  const literal = home.replace(/[^\w/]/g, "\\$&");
  return text.replace(new RegExp(`(?<![\\w.~-])${literal}(?![\\w-]|\\.\\w)`, "g"), mark);
}

export function expandHome(text: string): string {
  return text.includes(HOME_MARK) ? text.replaceAll(HOME_MARK, () => homedir().replace(/\/$/, "")) : text;
}
