import { once } from "node:events";
import { connect, createServer } from "node:net";

/** A relay on loopback in front of a test's own cluster, so that one machine's line can be cut. */
export async function relayTo(url) {
  const target = new URL(url);
  const sockets = new Set();
  const relay = {
    /** `open`; `cut`, which drops every connection; or `silent`, which takes them and says nothing. */
    line: "open",
    /** Once a statement matches `to`, it reaches the server, its answer does not, and the line becomes `leaving`. */
    loseAnswer: undefined,
    set(line) {
      relay.line = line;
      for (const socket of sockets) socket.destroy();
    },
    close() {
      relay.set("cut");
      server.close();
    },
  };
  const hold = (socket) => {
    sockets.add(socket);
    return socket.on("error", () => {}).on("close", () => sockets.delete(socket));
  };
  const server = createServer({ noDelay: true }, (near) => {
    hold(near);
    if (relay.line === "cut") near.destroy();
    if (relay.line !== "open") return;
    const far = hold(connect({ port: Number(target.port), host: target.hostname, noDelay: true }));
    let losing = null;
    near.on("close", () => far.destroy());
    far.on("close", () => near.destroy());
    near.on("data", (bytes) => {
      if (relay.loseAnswer?.to.test(bytes.toString())) [losing, relay.loseAnswer] = [relay.loseAnswer, undefined];
      far.write(bytes);
    });
    far.on("data", (bytes) => (losing ? relay.set(losing.leaving) : near.write(bytes)));
  }).listen(0, "127.0.0.1");
  await once(server, "listening");
  return Object.assign(relay, { url: url.replace(`:${target.port}/`, `:${server.address().port}/`) });
}
