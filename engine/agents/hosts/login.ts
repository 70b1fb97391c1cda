import { type FSWatcher, mkdirSync, watch } from "node:fs";
import { basename, join } from "node:path";
import { sha256 } from "../../digest.ts";
import { errorMessage } from "../../failure.ts";
import { MIB } from "../../limits.ts";
import { readInside } from "../../system/files/inside.ts";
import { readText } from "../../system/files/read.ts";
import { removeFile, removeTree, replaceFile } from "../../system/files/write.ts";
import type { Needs } from "../../system/process/box.ts";
import { sleep } from "../../system/sleep.ts";
import { short } from "../../text.ts";
import { type Json, objectOf, only } from "./adapters/users-settings.ts";
import type { Login } from "./host.ts";
import { isDue, withRenewals } from "./tokens.ts";

/** How long lanes wait for the first of them to renew a login. */
const RENEWAL_MS = 20_000;
/** A host empties the file before it writes a renewal, so a copy that looks damaged gets this long. */
const WRITING_MS = 200;

function parsed(text: string | undefined): Json | undefined {
  try {
    return text === undefined ? undefined : objectOf(JSON.parse(text));
  } catch {
    return undefined;
  }
}

function readBoxed(folder: string, path: string): string | undefined {
  return readInside(folder, path, MIB)?.toString();
}

/**
 * A host's login, lent to its lanes. A refresh token works only once, so a renewal that stayed in a box would sign the
 * user out. All lanes therefore share one copy, on which the host's own locks work, and it is kept in step with the user's.
 */
export class SharedLogin {
  private readonly folder: string;
  /** The one folder of it that boxes can write. */
  private readonly shared: string;
  private readonly file: string;
  /** What both last held. It outlasts a killed supervisor, so that the next can finish copying a renewal back. */
  private readonly agreedFile: string;
  /** The homes of the live lanes. */
  private readonly homes = new Set<string>();
  private watching?: { watcher: FSWatcher; timer: NodeJS.Timeout };
  private renewing?: { home: string; until: number };
  private trouble?: string;

  constructor(
    private readonly login: Login,
    logins: string,
    private readonly complain: (text: string) => void,
  ) {
    this.folder = join(logins, short(sha256([login.store.name, login.part].join())));
    this.shared = join(this.folder, "Shared");
    this.file = join(this.shared, basename(login.inBox));
    this.agreedFile = join(this.folder, "Agreed.json");
    mkdirSync(this.shared, { recursive: true, mode: 0o700 });
    this.sync({ mend: true });
  }

  get needs(): Needs {
    const { inBox, folderVariable } = this.login;
    return {
      writable: [this.shared],
      ...(folderVariable ? { env: { [folderVariable]: this.shared } } : { links: { [inBox]: this.file } }),
    };
  }

  /** Waits until the lane with this home may start. Where the login is due, one lane renews it before another starts. */
  async enter(home: string, stopped: AbortSignal): Promise<void> {
    if (this.readCopy() !== readText(this.agreedFile)) await sleep(WRITING_MS);
    this.sync({ mend: true });
    const due = (): boolean => isDue(parsed(readText(this.agreedFile)) ?? {}, Date.now());
    while (!stopped.aborted && this.renewing && Date.now() < this.renewing.until && due()) await sleep(50);
    if (due()) this.renewing ??= { home, until: Date.now() + RENEWAL_MS };
    else this.renewing = undefined;
    this.homes.add(home);
    this.watching ??= {
      watcher: watch(this.shared, () => this.sync()).on("error", () => {}),
      timer: setInterval(() => this.sync(), this.login.store.everyMs),
    };
  }

  leave(home: string): void {
    this.sync();
    this.homes.delete(home);
    if (this.renewing?.home === home) this.renewing = undefined;
    if (this.homes.size > 0) return;
    this.watching?.watcher.close();
    clearInterval(this.watching?.timer);
    this.watching = undefined;
  }

  /** No copy stays behind, unless it holds a renewal that the user's does not. */
  async close(): Promise<void> {
    this.sync();
    if (this.trouble === undefined) await removeTree(this.folder);
  }

  private readCopy(): string | undefined {
    return readBoxed(this.shared, this.file);
  }

  /** With `mend`, a copy that a lane has damaged is replaced. That waits for a lane's start, since a host may be halfway through writing it. */
  private sync({ mend = false } = {}): void {
    try {
      this.exchange(mend);
      this.trouble = undefined;
    } catch (error) {
      const trouble = `A renewed login could not be copied to ${this.login.store.name}, and is kept in ${this.file}: ${errorMessage(error)}`;
      if (trouble !== this.trouble) this.complain(trouble);
      this.trouble = trouble;
    }
  }

  private exchange(mend: boolean): void {
    const { store, part, inBox } = this.login;
    const text = store.read();
    let users = parsed(text);
    if (text === undefined) for (const path of [this.file, this.agreedFile]) removeFile(path);
    if (users === undefined) return;
    const agreed = readText(this.agreedFile);
    const copy = this.readCopy();
    // A host that saves by renaming replaces its link to the shared copy.
    for (const boxed of [copy, ...[...this.homes].map((home) => readBoxed(home, join(home, inBox)))]) {
      const renewed: Json | undefined = withRenewals(users, parsed(agreed) ?? {}, parsed(boxed) ?? {});
      if (renewed) store.write(JSON.stringify(renewed));
      users = renewed ?? users;
    }
    const lent = JSON.stringify(part ? only(users, part) : users);
    if (lent !== agreed) replaceFile(this.agreedFile, lent, { secret: true });
    if (lent !== agreed || (mend && copy !== lent)) replaceFile(this.file, lent, { secret: true });
  }
}
