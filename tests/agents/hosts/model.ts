import { once } from "node:events";
import { createServer } from "node:http";
import { json } from "node:stream/consumers";
import { FORMATS } from "./wire.ts";

function refuse(
  response,
  { status, message = "Refused by the script.", type = "scripted_error", code = status, retryAfter, headers },
) {
  const wait = retryAfter === undefined ? {} : { "retry-after": retryAfter };
  response.writeHead(status, { "content-type": "application/json", ...wait, ...headers });
  response.end(JSON.stringify({ type: "error", error: { code, type, message } }));
}

function stream(response, events) {
  response.writeHead(200, { "content-type": "text/event-stream" });
  for (const event of events) {
    if (event.type) response.write(`event: ${event.type}\n`);
    response.write(`data: ${typeof event === "string" ? event : JSON.stringify(event)}\n\n`);
  }
  response.end();
}

/**
 * A model on loopback. `script({packet, results, tools, model, headers})`, which may be async, gives its next step:
 * `{run: command}`, `{tool, input}`, `{say: text}` to finish, or `{status, message?, ...}` for an HTTP error.
 * A reply may say how many of its input tokens were `cached`.
 * `packet` is all that the user said, with whatever the host adds; `results` is what each tool call so far returned.
 */
export async function startModel(script) {
  const requests = [];
  const server = createServer(async (request, response) => {
    const path = request.url.split("?")[0];
    const format = request.method === "POST" && FORMATS.find((each) => each.path.test(path));
    if (!format) return refuse(response, { status: 404 });
    // A host that is being stopped may hang up halfway.
    const body = await json(request).catch(() => undefined);
    if (!body) return response.destroy();
    const { said, results, tools } = format.read(body);
    // A request without tools is the host's own, such as for a title.
    if (tools.length === 0) return stream(response, format.events({ say: "Untitled" }, body));
    const model = body.model ?? /models\/(.*):/.exec(path)?.[1];
    const seen = { packet: said.join("\n"), results, tools, model, headers: request.headers, body };
    requests.push(seen);
    const step = await script(seen);
    if (step.status) return refuse(response, step);
    stream(response, format.events(step.run === undefined ? step : { ...step, ...format.shell(step.run, body) }, body));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  return {
    url: `http://127.0.0.1:${server.address().port}`,
    server,
    requests,
    close() {
      server.closeAllConnections();
      server.close();
    },
  };
}

/** A script that takes these steps in turn and then finishes. A string is a shell command. */
export function steps(...list) {
  return ({ results }) => {
    const step = list[results.length] ?? { say: "All done." };
    return typeof step === "string" ? { run: step } : step;
  };
}
