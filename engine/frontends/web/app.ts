import { readFileSync } from "node:fs";
import { Hono } from "hono";
import { bodyLimit } from "hono/body-limit";
import { streamSSE } from "hono/streaming";
import * as z from "zod/mini";
import { type CommandOutcome, execute, failureOutcome, type Input } from "../../commands/core/execute.ts";
import { asFailure, badInput, refusal } from "../../failure.ts";
import type { Caller } from "../../project/session.ts";
import { parseJson } from "../../system/input.ts";
import { packageFile } from "../../system/package.ts";
import { oneLine } from "../../text.ts";
import { findCommand } from "../catalog.ts";
import { readView } from "./data/catalog.ts";
import { admit, type Served, strictHeaders } from "./guard.ts";
import type { LiveTeam } from "./live.ts";

const FILES = {
  "/": ["index.html", "text/html"],
  "/board.js": ["board.js", "text/javascript"],
  "/board.css": ["board.css", "text/css"],
  "/icon.svg": ["icon.svg", "image/svg+xml"],
} as const;

const MOST_BODY_BYTES = 4 * 1024 * 1024;

const request = z.strictObject({ command: z.string(), input: z.record(z.string(), z.unknown()) });

/** Runs a command for the page, if its declaration puts it and all of these fields on the board. */
async function act(name: string, input: Input, caller: Caller): Promise<CommandOutcome> {
  const command = await findCommand(name).catch(() => undefined);
  const fields = command?.onBoard;
  const extra = Object.keys(input).find((key) => !fields?.includes(key));
  if (command && fields && extra === undefined) return execute(command, input, caller);
  const what = oneLine(fields ? `${name} --${extra}` : name, 80);
  return failureOutcome(refusal("not-an-action", `The board does not run \`${what}\`.`, "Run it in a terminal."));
}

export function boardApp(live: LiveTeam, token: string): Hono<Served> {
  const app = new Hono<Served>().use(strictHeaders, admit(token));

  for (const [path, [name, type]] of Object.entries(FILES)) {
    const content = readFileSync(packageFile("dist", "web", name), "utf8").replaceAll(
      "?token=TOKEN",
      `?token=${token}`,
    );
    app.get(path, (c) => c.body(content, 200, { "Content-Type": `${type}; charset=utf-8` }));
  }

  app.get("/api/views/:name", async (c) => c.json(await readView(live, c.req.param("name"), c.req.query())));

  app.get("/api/changes", (c) =>
    streamSSE(c, async (stream) => {
      const tell = (): void => void stream.writeSSE({ data: "changed", retry: 1000 });
      live.on("change", tell);
      tell();
      await new Promise<void>((resolve) => stream.onAbort(resolve));
      live.off("change", tell);
    }),
  );

  const onError = (): never => {
    throw badInput("The request is over the limit of 4 MiB.", "Send a shorter text.");
  };
  app.post("/api/actions", bodyLimit({ maxSize: MOST_BODY_BYTES, onError }), async (c) => {
    const { command, input } = parseJson(await c.req.text(), request, "The request", "Send {command, input}.");
    const { failed, json, text } = await act(command, input, live.session.caller);
    return failed ? c.json(json, 400) : c.json({ ...json, text: text() });
  });

  return app.onError((error, c) => {
    const failure = asFailure(error);
    return c.json(failureOutcome(failure).json, failure.code === "internal-error" ? 500 : 400);
  });
}
