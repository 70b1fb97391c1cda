import { spawn } from "node:child_process";
import { connect, createServer } from "node:net";
import { constants } from "node:os";

/**
 * The first program in a box with a loopback of its own: `init <pipes> <command>...`. Each pipe is a port of that
 * loopback and the socket behind which the supervisor serves it. The box ends when the command does.
 */
export type Pipe = [host: string, port: number, socket: string];

function listen([host, port, socket]: Pipe): Promise<unknown> {
  const server = createServer({ allowHalfOpen: true, noDelay: true }, (inner) => {
    const outer = connect({ path: socket, allowHalfOpen: true });
    inner.on("error", () => outer.destroy()).pipe(outer);
    outer.on("error", () => inner.destroy()).pipe(inner);
  });
  // A machine without IPv6 has no ::1.
  return new Promise((resolve) => server.on("error", resolve).listen(port, host, () => resolve(undefined)));
}

const [pipes = "[]", program = "", ...args] = process.argv.slice(2);

// Every process of a run is signalled, and this one must outlast the command.
process.on("SIGTERM", () => {});

void Promise.all((JSON.parse(pipes) as Pipe[]).map(listen)).then(() => {
  const { TEAMWORK_HELD = "{}", ...env } = process.env;
  spawn(program, args, { stdio: "inherit", env: { ...env, ...JSON.parse(TEAMWORK_HELD) } })
    .on("error", ({ message }) => {
      console.error(message);
      process.exit(127);
    })
    .on("exit", (code, signal) => process.exit(code ?? 128 + (signal ? constants.signals[signal] : 0)));
});
