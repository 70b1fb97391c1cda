import { once } from "node:events";
import { request } from "node:http";
import { createInterface } from "node:readline";
import { onTestFinished } from "vitest";

/** Starts `teamwork ui` for the length of one test. The last argument may be `{cwd, env}`. */
export async function serve(project, ...args) {
  const port = args.includes("--port") ? [] : ["--port", "0"];
  const { child, done } = project.start("ui", "--json", ...port, ...args);
  const stop = () => {
    child.kill("SIGKILL");
    return done;
  };
  onTestFinished(stop);
  const answer = JSON.parse((await once(createInterface({ input: child.stdout }), "line"))[0]);
  const token = new URL(answer.url).searchParams.get("token");

  /** `fetch` would not send a Host header of the test's choosing. */
  const send = async (path, { body, ...options } = {}) => {
    const [response] = await once(
      request({ host: "127.0.0.1", port: answer.port, path, ...options }).end(body),
      "response",
    );
    return {
      status: response.statusCode,
      headers: response.headers,
      text: Buffer.concat(await response.toArray()).toString(),
    };
  };
  const view = async (name, query = {}) =>
    JSON.parse((await send(`/api/views/${name}?${new URLSearchParams({ ...query, token })}`)).text);
  /** A file's patch as text, with a sign before each line. */
  const patch = async ({ ranges, files }, path, query) => {
    const { rows } = await view("patch", { ...ranges[files.find((file) => file.path === path).range], path, ...query });
    return rows.map(({ skipped, tokens, old, new: now }) =>
      skipped ? `(${skipped})` : `${old && now ? " " : now ? "+" : "-"}${tokens.map(([text]) => text).join("")}`,
    );
  };
  const act = async (command, input, once) =>
    JSON.parse(
      (await send(`/api/actions?token=${token}`, { method: "POST", body: JSON.stringify({ command, input, once }) }))
        .text,
    );
  return { ...answer, token, send, view, patch, act, stop, child };
}

/** It repeats `lint` and `repair` until the third visit, and then waits for a task. */
export const LOOPING_WORKFLOW = `name: until-green
iterationBound: 9
initialState: lint
terminalStates: [done]
states:
  - { id: lint, onEnter: [{ kind: shell, options: { command: "test $iteration -gt 2" } }] }
  - { id: repair }
  - { id: constructor, onEnter: [{ kind: agent, options: { role: developer, input: Build it } }] }
  - { id: done }
transitions:
  - { from: lint, to: constructor, guard: { kind: action-ok } }
  - { from: lint, to: repair }
  - { from: repair, to: lint }
  - { from: constructor, to: done }
`;

export const printing = (value) => ["echo", JSON.stringify(value)];
