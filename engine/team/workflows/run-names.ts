/** What a viewer typed for a run, with the folder that it names, if any. */
export interface RunName {
  name: string;
  path?: string;
}

export interface NamedRun {
  runId: string;
  label?: string;
  path?: string;
}

/** By its id, by any part of its label in any letter case, or by the checkout that it was started in. */
export function isNamedBy({ name, path }: RunName, run: NamedRun): boolean {
  if (run.runId === name || (path !== undefined && run.path === path)) return true;
  // `.` and `..` are folders, though many a label holds a dot.
  return !/^\.+$/.test(name) && (run.label?.toLowerCase().includes(name.toLowerCase()) ?? false);
}
