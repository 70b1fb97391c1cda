import { once } from "node:events";
import { appendFileSync, writeFileSync } from "node:fs";
import { type AddressInfo, connect, createServer, type LookupFunction, type Server, type Socket } from "node:net";
import { join } from "node:path";
import { bestEffort } from "../system/files/write.ts";
import { DOMAIN, refusalText } from "../team/sandbox/access.ts";
import { shellWord } from "../text.ts";
import type { Pipe } from "./init.ts";
import { createProxy, hostOf, portOf, splice } from "./proxy.ts";

/** On a box's own loopback. It is above the ports that the system hands out, and unlike 3128 no project uses it. */
const PROXY_PORT = 61_328;
const MOST_REFUSALS = 20;
const LOOPBACK = /^(localhost|127(\.\d+){3}|::1|0\.0\.0\.0)$/;

interface Reach {
  domains(): readonly string[];
  /** The domains in the user's settings. */
  configured: readonly string[];
  addresses: readonly string[];
  ports: readonly number[];
}

/** A server may listen on only one of them, whichever `localhost` stands for on this machine. */
const bothLoopbacks: LookupFunction = (_name, _options, found) =>
  found(null, [
    { address: "127.0.0.1", family: 4 },
    { address: "::1", family: 6 },
  ]);

/** Most programs show only "403", so the shell that a host starts for a command adds what was refused meanwhile. */
function shellNotice(refusals: string): string {
  const file = shellWord(refusals);
  return `unset BASH_ENV
_refused=$(<${file})
_tell_refused() { local now; now=$(<${file}); [ "$now" = "$_refused" ] || printf '%s\\n' "\${now#"$_refused"}" | uniq >&2; }
trap _tell_refused EXIT
`;
}

/** The servers that one box is given, each on a socket in a folder that only that box can see. */
export class BoxNetwork {
  readonly refused: string[] = [];
  readonly pipes: Pipe[] = [];
  private readonly servers: Server[] = [];
  private readonly connections = new Set<Socket>();

  constructor(private readonly folder: string) {}

  async serve(server: Server, where: string | { port: 0; host: string }): Promise<void> {
    this.servers.push(server);
    server.on("connection", (socket) =>
      this.connections.add(socket.on("close", () => this.connections.delete(socket))),
    );
    await once(server.listen(typeof where === "string" ? { path: where } : where), "listening");
  }

  /** Starts the proxy and pipes the user's ports in. Gives the proxy's port, and the variables that lead to it. */
  async limit(reach: Reach, ownLoopback: boolean): Promise<{ port: number; env: NodeJS.ProcessEnv }> {
    const [refusals, notice] = [join(this.folder, "Refusals"), join(this.folder, "Notice.sh")];
    writeFileSync(refusals, "");
    writeFileSync(notice, shellNotice(refusals));
    const urls = reach.addresses.filter((address) => URL.canParse(address)).map((address) => new URL(address));
    const local = [
      ...reach.ports.map((port) => ["localhost", port] as const),
      ...urls.filter((url) => LOOPBACK.test(hostOf(url))).map((url) => [hostOf(url), portOf(url)] as const),
    ];
    const proxy = createProxy({
      domains: reach.domains,
      configured: [
        ...reach.configured.filter((domain) => !domain.startsWith("*")),
        ...urls.map((url) => `${hostOf(url)}:${portOf(url)}`),
      ],
      refuse: (access) =>
        this.refuse(DOMAIN.test(access.slice("domain:".length)) ? access : "domain:invalid", refusals),
    });
    if (ownLoopback) {
      await this.pipe(proxy, "127.0.0.1", PROXY_PORT);
      for (const [port, host] of new Map(local.map(([name, number]) => [number, name]))) {
        const outward = (inner: Socket): void =>
          splice(inner, connect({ host, port, allowHalfOpen: true, autoSelectFamily: true, lookup: bothLoopbacks }));
        await this.pipe(createServer({ allowHalfOpen: true }, outward), host, port);
      }
    } else await this.serve(proxy, { port: 0, host: "127.0.0.1" });
    const port = ownLoopback ? PROXY_PORT : (proxy.address() as AddressInfo).port;
    return { port, env: { ...proxyVariables(port), BASH_ENV: notice } };
  }

  close(): void {
    for (const server of this.servers) server.close();
    for (const socket of this.connections) socket.destroy();
  }

  private async pipe(server: Server, host: string, port: number): Promise<void> {
    const socket = join(this.folder, `${port}.sock`);
    await this.serve(server, socket);
    for (const each of new Set(["127.0.0.1", "::1", ...(host.startsWith("127.") ? [host] : [])]))
      this.pipes.push([each, port, socket]);
  }

  private refuse(access: string, file: string): string {
    const text = refusalText(access);
    if (this.refused.length < MOST_REFUSALS && !this.refused.includes(access)) this.refused.push(access);
    if (this.refused.includes(access)) bestEffort(() => appendFileSync(file, `\n${text}`));
    return text;
  }
}

function proxyVariables(port: number): NodeJS.ProcessEnv {
  const url = `http://127.0.0.1:${port}`;
  const direct = "localhost,127.0.0.1,::1,0.0.0.0";
  const java = ["http", "https"].map((scheme) => `-D${scheme}.proxyHost=127.0.0.1 -D${scheme}.proxyPort=${port}`);
  return {
    ...{ HTTP_PROXY: url, HTTPS_PROXY: url, http_proxy: url, https_proxy: url, NO_PROXY: direct, no_proxy: direct },
    // These read none of those.
    ...{ YARN_HTTP_PROXY: url, YARN_HTTPS_PROXY: url, GRADLE_OPTS: java.join(" "), NODE_USE_ENV_PROXY: "1" },
  };
}
