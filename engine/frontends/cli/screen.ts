import { fstatSync } from "node:fs";
import { printable } from "../../text.ts";

/** Redraws a block of lines at the foot of a terminal. Anywhere else there is no screen. */
export function terminalScreen(): ((rows: readonly string[]) => void) | undefined {
  if (!fstatSync(2).isCharacterDevice() || !process.stderr.isTTY || process.env.TERM === "dumb") return undefined;
  let drawn = 0;
  return (rows) => {
    // A row that wrapped, or scrolled away, could not be erased.
    const { columns, rows: height } = process.stderr;
    const fitted = rows.slice(0, (height || 24) - 1).map((row) => `${printable(row).slice(0, (columns || 80) - 1)}\n`);
    process.stderr.write(`${drawn > 0 ? `\x1b[${drawn}F\x1b[J` : ""}${fitted.join("")}`);
    drawn = fitted.length;
  };
}
