import { expect, onTestFinished, test } from "vitest";
import * as z from "zod/mini";
import { parseJson } from "../../engine/system/input.ts";

test.each([false, true])("a bad value is explained in the same words (zod's own are loaded: %s)", (loaded) => {
  const { localeError } = z.config();
  onTestFinished(() => void z.config({ localeError }));
  z.config(loaded ? z.locales.en() : { localeError: undefined });
  const schema = z.object({ level: z.enum(["a", "b"]), count: z.int().check(z.minimum(1)), name: z.string() });
  expect(() => parseJson('{"level":"c","count":0,"name":1}', schema, "It", "")).toThrow(
    'It: level is "c": expected one of a, b; count is 0: expected at least 1; name is 1: expected a value of type string.',
  );
});
