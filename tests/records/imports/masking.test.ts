import { expect, test } from "vitest";
import { maskEvents } from "../../../engine/ledger/mask-events.ts";
import { maskText } from "../../../engine/system/secrets/mask.ts";

test("the texts of a bulk record are masked just as each would be alone", async () => {
  const texts = Array.from({ length: 650 }, (_, at) => `See src/part${at}.ts`);
  texts[3] = `npm_${"a1B2".repeat(9)}`;
  texts[4] = "Ask sam@example.org";
  texts[250] = `-----BEGIN RSA ${"PRIVATE"} KEY-----\nnever ends`;
  texts[450] = "a/b\n\0\nsam@example.org";
  const masked = await maskEvents(texts.map((body) => ({ type: "task.added", body })));
  expect(masked.map(({ body }) => body)).toEqual(await Promise.all(texts.map(maskText)));
  expect([3, 250].map((at) => masked[at].body)).toEqual(["[secret]", "[secret]"]);
});
