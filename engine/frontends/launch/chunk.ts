import { closeSync, openSync, readFileSync, readSync } from "node:fs";
import { Script } from "node:vm";
import type { Folder } from "./places.ts";

const OPENING = Buffer.from("(function (exports, require, module, __filename, __dirname) {");
const CLOSING = Buffer.from("\n})");

/** Every saved file passes through here, since fresh memory costs more than the reading. */
let scratch: Buffer | undefined;

/** Valid until the next call. */
function readBriefly(path: string): Buffer | undefined {
  try {
    const fd = openSync(path, "r");
    try {
      for (scratch ??= Buffer.allocUnsafeSlow(1 << 20); ; scratch = Buffer.allocUnsafeSlow(scratch.length * 4)) {
        const size = readSync(fd, scratch, 0, scratch.length, 0);
        if (size < scratch.length) return scratch.subarray(0, size);
      }
    } finally {
      closeSync(fd);
    }
  } catch {
    return undefined;
  }
}

/**
 * One file of the bundle. V8 crashes on bytecode that is damaged or another Node's, and of the source it checks only the
 * length. So a saved file holds the bytecode twice, then the Node that it fits, then the source. Comparing those is
 * exact, and takes less time than loading any of Node's checksums.
 */
export class Chunk {
  readonly path: string;
  /** As bytes, since each copy on the heap brings a collection nearer. */
  private readonly source: Buffer;

  constructor(
    bundle: string,
    private readonly name: string,
    private readonly fits: string,
  ) {
    this.path = `${bundle}/${name}`;
    this.source = readFileSync(this.path);
  }

  compile(cachedData?: Buffer): Script {
    return new Script(Buffer.concat([OPENING, this.source, CLOSING]).toString(), { filename: this.path, cachedData });
  }

  savedIn(folder: Folder): string {
    return `${folder.path}/${this.name}.v8`;
  }

  toSave(bytecode: Buffer): Buffer {
    return Buffer.concat([bytecode, bytecode, Buffer.from(this.fits), this.source]);
  }

  fromSaved(folders: Iterable<Folder>): Script | undefined {
    for (const folder of folders) {
      const saved = readBriefly(this.savedIn(folder));
      const bytecode = saved && this.bytecodeIn(saved);
      const script = bytecode && this.compile(bytecode);
      if (script && !script.cachedDataRejected) return script;
    }
    return undefined;
  }

  private bytecodeIn(saved: Buffer): Buffer | undefined {
    const sourceAt = saved.length - this.source.length;
    const size = (sourceAt - Buffer.byteLength(this.fits)) / 2;
    if (size <= 0 || !Number.isInteger(size)) return undefined;
    if (saved.toString("utf8", 2 * size, sourceAt) !== this.fits || !this.source.equals(saved.subarray(sourceAt)))
      return undefined;
    const bytecode = saved.subarray(0, size);
    return bytecode.equals(saved.subarray(size, 2 * size)) ? bytecode : undefined;
  }
}
