import { posix } from "node:path";
import type { Candidate } from "../../../team/gates/choose.ts";

/** A project's files, by their paths from its top. One that is missing reads as empty. */
export interface Manifests {
  has(path: string): boolean;
  read(path: string): string;
  find(globs: string[]): string[];
  isExecutable?(path: string): boolean;
}

/** The same, as seen from one folder. */
export interface Place extends Manifests {
  /** Empty for the top. */
  folder: string;
  at(path: string): Place;
}

/** What the gates turned out to use, for a set-up that must install it. */
export interface Use {
  tools: string[];
  /** Every command of the CI jobs that gave gates. */
  commands: string[][];
}

export type Offer = Pick<Candidate, "command" | "leads"> & Partial<Pick<Candidate, "folder">>;

/** What one kind of manifest calls for. */
export interface Ecosystem {
  /** The checks that such a project usually has. */
  offers: (string | Offer)[];
  /** As they are run from the top. */
  setup?(use: Use): string[];
  rebuild?: string[];
  /** CI's call of one of its tools, as it must be in a checkout. Undefined where the usual check is the better. */
  adapt?(words: string[]): string[] | undefined;
}

/** Remembers its answer for each thing that it is asked about. */
export function once<Key, T>(work: (key: Key) => T): (key: Key) => T {
  const known = new Map<Key, T>();
  return (key) => (known.has(key) ? known : known.set(key, work(key))).get(key) as T;
}

/** The same, for as long as the place is in use. */
export function oncePerPlace<T>(work: (place: Place) => T): (place: Place) => T {
  const known = new WeakMap<Place, T>();
  return (place) => (known.has(place) ? known : known.set(place, work(place))).get(place) as T;
}

/** The top of a project. Each of its folders is always the same object, and nothing outside it is read. */
export function topOf(files: Manifests): Place {
  const placeAt: (folder: string) => Place = once((folder: string): Place => {
    const from = (path: string): string => posix.join(folder, path).replace(/^\.\/?$|(?<=.)\/$/, "");
    const isInside = (path: string): boolean =>
      !/^\/|\0/.test(path) && !folder.includes("\0") && !/^(\/|\.\.(\/|$))/.test(from(path));
    const has = (path: string): boolean => isInside(path) && files.has(from(path));
    const fromTop = (glob: string): string =>
      glob.replace(/^(!?)(.*)/s, (_, not, rest) => not + posix.join(folder.replace(/[*?()[\]{}!]/g, "\\$&"), rest));
    return {
      folder,
      has,
      read: (path) => (has(path) ? files.read(from(path)) : ""),
      isExecutable: (path) => files.isExecutable?.(from(path)) ?? true,
      find: (globs) =>
        files
          .find(globs.filter(isInside).map(fromTop))
          .map((path) => posix.relative(`/${folder}`, `/${path}`))
          .sort(),
      at: (path) => placeAt(path.startsWith("/") ? path : from(path)),
    };
  });
  return placeAt("");
}

/** The place itself, and then each folder above it. */
export function upFrom(place: Place): Place[] {
  return /^(\/|\.\.|$)/.test(place.folder) ? [place] : [place, ...upFrom(place.at(".."))];
}

/** How a command in `from` names a file or a folder in `to`. */
export function pathTo(from: Place, to: Place, name = ""): string {
  return posix.relative(`/${from.folder}`, posix.join("/", to.folder, name));
}

/** The fields of something that was parsed, whatever it turned out to be. */
export function fieldsOf(value: unknown): Record<string, unknown> {
  return typeof value === "object" && value !== null ? (value as Record<string, unknown>) : {};
}

export function textsIn(value: unknown): string[] {
  return [value].flat(10).filter((each) => typeof each === "string");
}
