import { printable } from "../../text.ts";
import { maskText } from "./mask.ts";

/** A program's output as plain, masked lines. Mask before cutting: half of a secret would not be recognised. */
export function maskOutput(output: string): Promise<string> {
  // biome-ignore lint/suspicious/noControlCharactersInRegex: progress bars erase and redraw their line
  return maskText(printable(output.replace(/\x1b\[\d*K/g, "").replace(/\r(?!\n)/g, "\n")));
}
