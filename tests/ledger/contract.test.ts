import { FileStore } from "../../engine/ledger/file-store.ts";
import { keepsTheContract } from "./contract.ts";
import { scratchStore } from "./scratch.ts";

keepsTheContract(() => {
  const { paths } = scratchStore();
  return { paths, open: () => new FileStore(paths) };
});
