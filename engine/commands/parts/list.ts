import { moreRows } from "../../project/text/tasks.ts";
import { lines } from "../../text.ts";
import { command, f, type InputOf, type Shape, type TeamCommand } from "../core/command.ts";

const limitField = () => f.optional(f.whole("the most rows to show (default 0, which shows all)"));

/** A command whose result has a short list under `key`. It takes `--limit`, as the long lists do. */
export function listCommand<Key extends string, S extends Shape, R extends Record<Key, readonly unknown[]>>(
  key: Key,
  { input, run, text, ...rest }: TeamCommand<S, R>,
): void {
  command<Shape, R & { total: number }>({
    ...(rest as Omit<TeamCommand<Shape, R>, "run" | "text">),
    input: () => ({ ...input?.(), limit: limitField() }),
    async run({ limit = 0, ...given }, session) {
      const result = await run(given as InputOf<S>, session);
      return { ...result, [key]: f.paged(result[key], Number(limit)), total: result[key].length };
    },
    text: (result, given) => lines(text(result, given as InputOf<S>), moreRows(result[key].length, result.total)),
  });
}
