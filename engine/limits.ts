/** The most that any way in accepts. */
export interface Limit {
  most: number;
  /** Ends a sentence such as "The file is ...". */
  over: string;
}

export const MIB = 1024 * 1024;

const limit = (most: number, words: string): Limit => ({ most, over: `over the limit of ${words}` });

/** A title is measured in characters, a list in items, and the rest in bytes. */
export const LIMITS = {
  title: limit(1000, "1,000 characters for a title"),
  text: limit(MIB, "1 MiB for a text"),
  /** The system passes at most 128 KiB as one argument. */
  command: limit(100 * 1024, "100 KiB for a command"),
  yaml: limit(MIB, "1 MiB for YAML"),
  settings: limit(MIB, "1 MiB for the settings"),
  taskFile: limit(4 * MIB, "4 MiB for the file of one task"),
  fromBox: limit(64 * MIB, "64 MiB for a file from outside a sandbox's checkout"),
  /** Node's longest string is 24 characters short of this. */
  file: limit(512 * MIB - 24, "512 MiB for an input file"),
};

export function listLimit(what = "items"): Limit {
  return limit(1000, `1,000 ${what}`);
}

export function fitsTitle(text: string): boolean {
  const { most } = LIMITS.title;
  return text.length <= most || (text.length <= 2 * most && [...text].length <= most);
}

export function fits(text: string, { most }: Limit): boolean {
  return text.length <= most / 3 || Buffer.byteLength(text) <= most;
}
