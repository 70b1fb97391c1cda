import { readFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { type Context, Hono } from "hono";
import { bodyLimit } from "hono/body-limit";
import { type SSEStreamingApi, streamSSE } from "hono/streaming";
import { failureOutcome } from "../../commands/core/execute.ts";
import { asFailure, badInput } from "../../failure.ts";
import { parseJson } from "../../system/input.ts";
import { packageFile } from "../../system/package.ts";
import { act, actionSchema } from "./actions.ts";
import { readView } from "./data/catalog.ts";
import { admit, type Served, strictHeaders } from "./guard.ts";
import type { LiveTeam } from "./live.ts";
import type { ServedTeams } from "./teams.ts";

const FILES = {
  "/": ["index.html", "text/html"],
  "/board.js": ["board.js", "text/javascript"],
  "/board.css": ["board.css", "text/css"],
  "/icon.svg": ["icon.svg", "image/svg+xml"],
} as const;

const MOST_BODY_BYTES = 4 * 1024 * 1024;

/** A page that hears nothing for a few of these shows that it is offline. */
const BEAT_MS = 1500;

/** Says `changed` whenever a page should read again, and `alive` in between. */
async function tellChanges(stream: SSEStreamingApi, open: () => Promise<LiveTeam>): Promise<void> {
  const changed = (): void => void stream.writeSSE({ data: "changed" });
  let live: LiveTeam | undefined;
  const attach = (opened: LiveTeam): void => {
    if (!live && !stream.aborted) live = opened.on("change", changed);
  };
  stream.onAbort(() => void live?.off("change", changed));
  while (!stream.aborted) {
    // While its team does not open, a page tries again at each beat.
    if (!live)
      void open()
        .then(attach, () => {})
        .then(changed);
    await stream.writeSSE({ data: "alive" });
    await sleep(BEAT_MS, undefined, { ref: false });
  }
}

export function boardApp(teams: ServedTeams, token: string): Hono<Served> {
  const app = new Hono<Served>().use(strictHeaders, admit(token));

  for (const [path, [name, type]] of Object.entries(FILES)) {
    const content = readFileSync(packageFile("dist", "web", name), "utf8").replaceAll(
      "?token=TOKEN",
      `?token=${token}`,
    );
    app.get(path, (c) => c.body(content, 200, { "Content-Type": `${type}; charset=utf-8` }));
  }

  const teamOf = (c: Context): Promise<LiveTeam> => teams.get(c.req.query("team"));
  app.get("/api/views/:name", async (c) => c.json(await readView(teams, c.req.param("name"), c.req.query())));
  app.get("/api/changes", (c) => streamSSE(c, (stream) => tellChanges(stream, () => teamOf(c))));

  const onError = (): never => {
    throw badInput("The request is over the limit of 4 MiB.", "Send a shorter text.");
  };
  app.post("/api/actions", bodyLimit({ maxSize: MOST_BODY_BYTES, onError }), async (c) => {
    const action = parseJson(await c.req.text(), actionSchema, "The request", "Send {command, input}.");
    const { failed, json, text } = await act(action, (await teamOf(c)).session.caller);
    return failed ? c.json(json, 400) : c.json({ ...json, text: text() });
  });

  return app.onError((error, c) => {
    const failure = asFailure(error);
    return c.json(failureOutcome(failure).json, failure.code === "internal-error" ? 500 : 400);
  });
}
