import { Transform, type Writable } from "node:stream";
import { INVALID_PARAMS, STDIO_DEFAULT_MAX_BUFFER_SIZE } from "@modelcontextprotocol/server";
import { repeatedKeyIn } from "../../system/files/json.ts";

function refusalOf(line: string): string | undefined {
  try {
    const { id, method } = JSON.parse(line);
    const repeated = id !== undefined && method !== undefined && repeatedKeyIn(line, "line");
    if (!repeated) return undefined;
    const error = { code: INVALID_PARAMS, message: `The request ${repeated}. Give it once; nothing was done.` };
    return `${JSON.stringify({ jsonrpc: "2.0", id, error })}\n`;
  } catch {
    return undefined;
  }
}

/** Answers a request that repeats a key, which cannot be seen once the library has parsed it, and passes on the rest. */
export function withoutRepeatedKeys(answers: Writable): Transform {
  let held: Buffer[] = [];
  let size = 0;
  return new Transform({
    transform(chunk: Buffer, _, done) {
      for (let start = 0; start < chunk.length; ) {
        const newline = chunk.indexOf("\n", start);
        const part = chunk.subarray(start, newline < 0 ? undefined : newline + 1);
        held.push(part);
        size += part.length;
        start += part.length;
        // A line without end goes to the library, which has the limit.
        if (newline < 0 && size <= STDIO_DEFAULT_MAX_BUFFER_SIZE) break;
        const line = Buffer.concat(held);
        [held, size] = [[], 0];
        const refusal = refusalOf(line.toString());
        if (refusal) answers.write(refusal);
        else this.push(line);
      }
      done();
    },
  });
}
