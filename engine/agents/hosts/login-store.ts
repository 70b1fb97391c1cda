import { spawnSync } from "node:child_process";
import { userInfo } from "node:os";
import { readText, realPath } from "../../system/files/read.ts";
import { replaceFile } from "../../system/files/write.ts";
import { findProgram } from "../../system/process/programs.ts";

const NO_SUCH_ITEM = 44;

/** Where the user's host keeps its login. */
export interface LoginStore {
  /** Tells this store from another of the same host. */
  name: string;
  /** How often it is worth looking at. */
  everyMs: number;
  /** Undefined means that the user has logged out, so a store that cannot be read throws. */
  read(): string | undefined;
  write(text: string): void;
}

export function fileStore(path: string): LoginStore {
  return {
    name: path,
    everyMs: 200,
    read: () => readText(path),
    write: (text) => replaceFile(realPath(path), text, { sync: true, secret: true }),
  };
}

/** An item in the macOS Keychain, where there is such an item. A box is kept from the Keychain, which holds every other token too. */
export function keychainStore(service: string, env: NodeJS.ProcessEnv): LoginStore | undefined {
  const program = findProgram("security", env);
  if (program === undefined) return undefined;
  const security = (args: string[], input?: string) =>
    spawnSync(program, args, { env, input, encoding: "utf8", timeout: 30_000 });
  const account = env.USER ?? userInfo().username;
  const find = () => security(["find-generic-password", "-a", account, "-s", service, "-w"]);
  const store: LoginStore = {
    name: service,
    everyMs: 5000,
    read() {
      const { status, stdout } = find();
      if (status === 0) return stdout.trim();
      if (status === NO_SUCH_ITEM) return undefined;
      throw new Error(`The Keychain does not give ${service}; it may be locked.`);
    },
    write(text) {
      // On standard input, since any process can read another's arguments.
      security(
        ["-i"],
        `add-generic-password -U -a "${account}" -s "${service}" -X "${Buffer.from(text).toString("hex")}"\n`,
      );
      if (store.read() !== text) throw new Error(`The Keychain did not take the renewed login for ${service}.`);
    },
  };
  return find().status === 0 ? store : undefined;
}
