import { idNumber } from "../ids.ts";
import { depId, depUntil, type Task } from "./task.ts";

const BATCH = 250;

/**
 * The fields that many tasks have in common, such as role, status and priority. Thousands of tasks share a few
 * outlines.
 */
export type TaskOutline = Omit<Task, "id" | "title" | "deps" | "area" | "bug" | "paths" | "reviewers" | "bodyLength">;

export type OutlineTest = (outline: TaskOutline) => unknown;

/** Which open tasks each open task waits for: those of place `p` are `targets` from `starts[p]` up to `starts[p + 1]`. */
export interface TaskGraph {
  starts: Int32Array;
  targets: Int32Array;
  /** 1 where the task waits for one of them to be done. */
  firm: Uint8Array;
}

/** The first line of the packed form, by place. The second is `Waits`, and each further line is one task as JSON. */
interface Index {
  numbers: number[];
  /** The position of each task's outline in `outlines`. */
  kinds: number[];
  outlines: TaskOutline[];
  bodyLengths: number[];
}

/** Laid out as `TaskGraph`. A wait is a dependency's place, or `~place` for one with `@review` or `@started`. */
interface Waits {
  starts: number[];
  waits: number[];
}

const emptyIndex = (): Index => ({ numbers: [], kinds: [], outlines: [], bodyLengths: [] });
const emptyWaits = (): Waits => ({ starts: [0], waits: [] });

/**
 * The open tasks, in the order that they were added. Most commands need a few of them whole and only the outlines of
 * the rest, so a task stays text until it is asked for. Its `place` is its position, and holds while it is open.
 * Only this file, `graph.ts` and `backlog.ts` deal in places.
 */
export class OpenTasks {
  private readonly index: Index;
  private packedWaits: string | Waits;
  /** A closed task leaves a hole. */
  private readonly rows: (string | Task | undefined)[];
  private knownPlaces?: Map<number, number>;

  constructor(packed = packLines(emptyIndex(), emptyWaits())) {
    const lines = packed.split("\n");
    this.index = JSON.parse(lines[0] as string);
    this.packedWaits = lines[1] as string;
    this.rows = lines.slice(2);
  }

  /** Made on first use, since a list needs none. */
  private get placeByNumber(): Map<number, number> {
    if (this.knownPlaces) return this.knownPlaces;
    const [{ numbers }, places] = [this.index, new Map<number, number>()];
    for (let place = 0; place < numbers.length; place++) places.set(numbers[place] as number, place);
    this.knownPlaces = places;
    return places;
  }

  get size(): number {
    return this.knownPlaces?.size ?? this.rows.length;
  }

  get(id: string): Task | undefined {
    const place = this.placeByNumber.get(idNumber(id));
    const task = place === undefined ? undefined : this.at(place);
    return task?.id === id ? task : undefined;
  }

  all(): Task[] {
    return this.filter(() => true);
  }

  filter(test: OutlineTest): Task[] {
    return this.tasksAt(this.places(test));
  }

  count(test: OutlineTest): number {
    return this.places(test).length;
  }

  /**
   * The first `limit` of the tasks that pass the test, or all for 0, as `show` gives them. Those that pass an earlier
   * test of `order` come first. Each batch of tasks is let go before the next, so the collector never has to move them.
   */
  page<T>(
    test: OutlineTest,
    limit: number,
    show: (task: Task) => T,
    order?: readonly OutlineTest[],
  ): { tasks: T[]; total: number } {
    const all = this.places(test);
    const first = (places: number[]): number[] => places.slice(0, limit || undefined);
    if (all.length === 0) return { tasks: [], total: 0 };
    const inOrder = order?.map((group) => first(this.places((outline) => test(outline) && group(outline))));
    const places = first(inOrder?.flat() ?? all);
    const tasks: T[] = [];
    for (let at = 0; at < places.length; at += BATCH) tasks.push(...this.read(places.slice(at, at + BATCH)).map(show));
    return { tasks, total: all.length };
  }

  places(test: OutlineTest): number[] {
    const places: number[] = [];
    const answers = this.index.outlines.map(test);
    const { rows, index } = this;
    for (let place = 0; place < rows.length; place++) {
      const row = rows[place];
      if (typeof row === "string" ? answers[index.kinds[place] as number] : row && test(row)) places.push(place);
    }
    return places;
  }

  placeOf(task: Task): number {
    return this.placeByNumber.get(idNumber(task.id)) as number;
  }

  at(place: number): Task {
    const row = this.rows[place];
    if (typeof row === "string") this.rows[place] = JSON.parse(row);
    return this.rows[place] as Task;
  }

  tasksAt(places: readonly number[]): Task[] {
    const tasks = this.read(places);
    for (let at = 0; at < places.length; at++) this.rows[places[at] as number] = tasks[at];
    return tasks;
  }

  outlineAt(place: number): TaskOutline {
    const row = this.rows[place];
    return (typeof row === "string" ? this.index.outlines[this.index.kinds[place] as number] : row) as TaskOutline;
  }

  /** Of all the tasks that pass the test, together. */
  bodyLength(test: OutlineTest): number {
    return this.places(test).reduce((sum, place) => sum + this.bodyLengthAt(place), 0);
  }

  links(): TaskGraph {
    const { rows } = this;
    const packed = this.readWaits();
    const unpacked = rows.map((row) => (typeof row === "object" ? this.waitsOf(row) : undefined));
    const most = unpacked.reduce((sum, waits) => sum + (waits?.length ?? 0), packed.waits.length);
    const starts = new Int32Array(rows.length + 1);
    const targets = new Int32Array(most);
    const firm = new Uint8Array(rows.length);
    let found = 0;
    for (let place = 0; place < rows.length; starts[++place] = found) {
      if (rows[place] === undefined) continue;
      // Packed waits are read in place: building a list for each task would take most of a command's time.
      const own = unpacked[place];
      const waits = own ?? packed.waits;
      const end = own ? own.length : (packed.starts[place + 1] as number);
      for (let at = own ? 0 : (packed.starts[place] as number); at < end; at++) {
        const wait = waits[at] as number;
        const target = wait < 0 ? ~wait : wait;
        if (rows[target] === undefined) continue;
        targets[found++] = target;
        if (wait >= 0) firm[place] = 1;
      }
    }
    return { starts, targets: targets.subarray(0, found), firm };
  }

  add(task: Task): void {
    const number = idNumber(task.id);
    const place = this.placeByNumber.get(number) ?? this.rows.length;
    this.placeByNumber.set(number, place);
    this.rows[place] = task;
  }

  remove(id: string): void {
    const place = this.placeByNumber.get(idNumber(id));
    if (place !== undefined) this.rows[place] = undefined;
    this.placeByNumber.delete(idNumber(id));
  }

  pack(): string {
    const index = emptyIndex();
    const [before, after] = [this.readWaits(), emptyWaits()];
    const known = this.index.outlines.map((outline) => JSON.stringify(outline));
    const kinds = new Map<string, number>();
    const rows: string[] = [];
    // The holes are left out, so tasks move up.
    const moved = new Int32Array(this.rows.length).fill(-1);
    let count = 0;
    for (const place of this.placeByNumber.values()) moved[place] = count++;
    this.placeByNumber.forEach((place, number) => {
      const row = this.rows[place] as string | Task;
      const isPacked = typeof row === "string";
      const outline = isPacked ? (known[this.index.kinds[place] as number] as string) : outlineOf(row);
      if (!kinds.has(outline)) kinds.set(outline, index.outlines.push(JSON.parse(outline)) - 1);
      index.numbers.push(number);
      index.kinds.push(kinds.get(outline) as number);
      index.bodyLengths.push(this.bodyLengthAt(place));
      const waits = isPacked ? before.waits.slice(before.starts[place], before.starts[place + 1]) : this.waitsOf(row);
      for (const wait of waits) {
        const target = moved[wait < 0 ? ~wait : wait] as number;
        if (target >= 0) after.waits.push(wait < 0 ? ~target : target);
      }
      after.starts.push(after.waits.length);
      rows.push(isPacked ? row : inAscii(JSON.stringify(row)));
    });
    return packLines(index, after, rows);
  }

  toJSON(): Task[] {
    return this.all();
  }

  /** Many are parsed as one document, which is several times quicker. */
  private read(places: readonly number[]): Task[] {
    const rows = places.map((place) => this.rows[place] as string | Task);
    const parsed: Task[] = JSON.parse(`[${rows.filter((row) => typeof row === "string").join()}]`);
    let next = 0;
    return parsed.length === rows.length
      ? parsed
      : rows.map((row) => (typeof row === "string" ? (parsed[next++] as Task) : row));
  }

  private bodyLengthAt(place: number): number {
    const row = this.rows[place];
    return (typeof row === "string" ? this.index.bodyLengths[place] : row?.bodyLength) ?? 0;
  }

  private readWaits(): Waits {
    if (typeof this.packedWaits === "string") this.packedWaits = JSON.parse(this.packedWaits) as Waits;
    return this.packedWaits;
  }

  /** A task that is not open never will be again, so a wait for one is dropped. */
  private waitsOf({ deps }: Task): number[] {
    const waits: number[] = [];
    for (const dep of deps) {
      const place = this.placeByNumber.get(idNumber(depId(dep)));
      if (place !== undefined) waits.push(depUntil(dep) === "done" ? place : ~place);
    }
    return waits;
  }
}

function packLines(index: Index, waits: Waits, rows: readonly string[] = []): string {
  return [inAscii(JSON.stringify(index)), JSON.stringify(waits)].concat(rows).join("\n");
}

function outlineOf(task: Task): string {
  const { id: _1, title: _2, deps: _3, area: _4, bug: _5, paths: _6, reviewers: _7, bodyLength: _8, ...outline } = task;
  return JSON.stringify(outline satisfies TaskOutline);
}

/** A single non-ASCII character would make the whole text ten times slower to decode. */
function inAscii(json: string): string {
  return json.replace(/[\x80-\uffff]/g, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`);
}
