import { chunksIn, saveBytecode } from "./bytecode.ts";

/** A package may have been built on another version of Node than the one that installs it. */
saveBytecode(chunksIn(__dirname));
