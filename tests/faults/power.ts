import { mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";

const PAGE = 4096;
const NOTHING = Buffer.alloc(0);

/** Runs a command under `recorder.cjs`, and gives its exit code and each step that it took on the disk. */
export async function recorded(project, words, env = {}) {
  const RECORDER_FOLDER = join(project.folder, "recording");
  mkdirSync(RECORDER_FOLDER, { recursive: true });
  const NODE_OPTIONS = `${env.NODE_OPTIONS ?? ""} --require ${JSON.stringify(join(import.meta.dirname, "recorder.cjs"))}`;
  const { exit } = await project.run(...words, { env: { ...env, NODE_OPTIONS, RECORDER_FOLDER } });
  return { exit, steps: JSON.parse(readFileSync(join(RECORDER_FOLDER, "steps.json"), "utf8")) };
}

const pagesOf = (from, to) =>
  Array.from({ length: Math.ceil(to / PAGE) - Math.floor(from / PAGE) }, (_, at) => Math.floor(from / PAGE) + at);
const page = (bytes, number) => bytes.subarray(number * PAGE, (number + 1) * PAGE);

/** What becomes of whatever was not synced. Each choice is given from oldest, which is certain, to newest. */
export const FATES = {
  "all dropped": () => ({ names: (all) => all[0], size: (all) => all[0], data: (all) => all[0] }),
  "empty files": () => ({ names: (all) => all.at(-1), size: (all) => all[0], data: (all) => all[0] }),
  "zero-filled": () => ({ names: (all) => all.at(-1), size: (all) => all.at(-1), data: (all) => all[0] }),
  torn: (pick) => ({ names: (all) => all.at(-1), size: pick, data: (all) => all.at(-1) }),
  holed: (pick) => ({ names: (all) => all.at(-1), size: (all) => all.at(-1), data: pick }),
  mixed: (pick) => ({ names: (all) => pick([all.at(-1), pick(all)]), size: pick, data: pick }),
};

/**
 * A disk that promises what POSIX does and no more: a file's data is safe once the file is synced, and a name once its
 * folder is. Each file and folder has the list of its versions, from the one that was last synced.
 */
export class Disk {
  versions = new Map();
  /** After a failed sync Linux counts the pages as written, so no later sync saves them unless they are written anew. */
  forgotten = new Map();

  take({ folders, files, wrote, synced, failed }) {
    const add = (id, first, version) => this.versions.set(id, [...(this.versions.get(id) ?? [first]), version]);
    for (const [id, entries] of Object.entries(folders)) add(id, {}, entries);
    for (const [id, bytes] of Object.entries(files)) add(id, NOTHING, Buffer.from(bytes, "base64"));
    for (const number of wrote ? pagesOf(wrote.from, wrote.to) : []) this.forgotten.get(`${wrote.id}`)?.delete(number);
    if (this.versions.has(`${synced}`)) this.versions.set(`${synced}`, this.versions.get(`${synced}`).slice(-1));
    if (failed === undefined) return;
    const versions = this.versions.get(`${failed}`);
    const [safe, now] = [versions[0], versions.at(-1)];
    const dirty = pagesOf(0, now.length).filter((number) => !page(now, number).equals(page(safe, number)));
    this.forgotten.set(`${failed}`, new Map(dirty.map((number) => [number, page(safe, number)])));
  }

  /** As after a quiet minute. */
  settle() {
    for (const [id, versions] of this.versions) this.versions.set(id, versions.slice(-1));
  }

  /** Replaces the team's files in the project with what a power cut could leave of them now. */
  cutPower(root, fate) {
    for (const path of [".pi", ".git/Teamwork"]) rmSync(join(root, path), { recursive: true, force: true });
    const rebuild = (folder) => {
      mkdirSync(join(root, folder), { recursive: true });
      for (const [name, id] of Object.entries(fate.names(this.versions.get(folder)))) {
        if (typeof id === "string") rebuild(id);
        else writeFileSync(join(root, folder, name), this.remains(`${id}`, fate));
      }
    };
    rebuild("/");
  }

  /** Pages reach the disk one by one and in any order, and the file's size apart from them. */
  remains(id, fate) {
    const versions = this.versions.get(id);
    const [safe, now] = [versions[0].length, versions.at(-1).length];
    const boundaries = pagesOf(safe, now).map((number) => Math.max(safe, number * PAGE));
    const sizes = [...new Set([...versions.map(({ length }) => length), ...boundaries])];
    const bytes = Buffer.alloc(fate.size([safe, ...sizes.filter((size) => size !== safe && size !== now), now]));
    for (const number of pagesOf(0, bytes.length))
      (this.forgotten.get(id)?.get(number) ?? page(fate.data(versions), number)).copy(bytes, number * PAGE);
    return bytes;
  }
}
