import glob from "fast-glob";

/** Sorted. A pattern that matches nothing fails the build, since a moved file would otherwise drop out unnoticed. */
export function filesMatching(pattern: string): string[] {
  const files = glob.sync(pattern).sort();
  if (files.length === 0) throw new Error(`The build's pattern ${pattern} matches no file.`);
  return files;
}
