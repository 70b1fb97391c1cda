import { parentPort, workerData } from "node:worker_threads";
import type { Cited } from "../system/git/trailers.ts";
import { FileStore, type LedgerPaths } from "./file-store.ts";
import { EMPTY } from "./record.ts";
import { type Checkpoint, verifyChain } from "./verify.ts";

/** What a thread that verifies a ledger file is started with. It runs no git, since the guard on git is not in it. */
export interface VerifyOrder {
  paths: LedgerPaths;
  cited: Cited[];
  checkpoint?: Checkpoint;
}

const { paths, cited, checkpoint }: VerifyOrder = workerData;
void verifyChain(new FileStore(paths).read(EMPTY), cited, checkpoint).then((chain) => parentPort?.postMessage(chain));
