import { lookup } from "node:dns/promises";
import { once } from "node:events";
import { type ClientRequest, createServer, type RequestOptions, request, type Server } from "node:http";
import { request as secureRequest } from "node:https";
import { BlockList, connect, isIP, type Socket } from "node:net";
import type { Duplex } from "node:stream";
import { getProxyForUrl } from "proxy-from-env";
import { errorMessage } from "../failure.ts";
import { matchesDomain } from "../team/sandbox/access.ts";

interface Rules {
  /** Asked at each connection, so that a yes takes effect at once. */
  domains(): readonly string[];
  /** Those that the user named, which may lead to this machine. */
  configured: readonly string[];
  /** Gives what the client is told. */
  refuse(access: string): string;
}

/** This machine, and the addresses at which a cloud hands out its credentials. */
const NEAR = new BlockList();
for (const subnet of ["127.0.0.0/8", "0.0.0.0/8", "169.254.0.0/16", "::/127", "fe80::/10", "fd00:ec2::/32"]) {
  const [address = "", bits] = subnet.split("/");
  NEAR.addSubnet(address, Number(bits), address.includes(":") ? "ipv6" : "ipv4");
}

class Refused extends Error {}

export function portOf({ port, protocol }: URL): number {
  return Number(port) || (protocol === "http:" ? 80 : 443);
}

export function hostOf({ hostname }: URL): string {
  return hostname.replace(/^\[|\]$|\.$/g, "");
}

/** Either the user's own proxy, or the addresses to dial. A name is resolved once, so that what was checked is what is dialled. */
async function routeTo(url: URL, rules: Rules): Promise<{ proxy: URL } | { dial(): Socket }> {
  const [host, port] = [hostOf(url), portOf(url)];
  const among = (patterns: readonly string[]): boolean => patterns.some((each) => matchesDomain(each, host, port));
  const refused = (): Error => new Refused(rules.refuse(`domain:${host}${url.port && `:${port}`}`));
  const configured = among(rules.configured);
  if (!configured && !among(rules.domains())) throw refused();
  const proxy = getProxyForUrl(url.href);
  if (proxy) return { proxy: new URL(proxy) };
  const all = await lookup(host, { all: true });
  const far = all.filter(
    ({ address, family }) => configured || isIP(host) || !NEAR.check(address, `ipv${family as 4}`),
  );
  if (far.length === 0) throw refused();
  return {
    dial: () => connect({ host, port, autoSelectFamily: true, lookup: (_name, _how, give) => give(null, far) }),
  };
}

function requestThrough(url: URL, options: RequestOptions): ClientRequest {
  const login = Buffer.from(decodeURIComponent(`${url.username}:${url.password}`)).toString("base64");
  const headers = { ...options.headers, ...(url.username && { "proxy-authorization": `Basic ${login}` }) };
  return (url.protocol === "https:" ? secureRequest : request)({
    ...options,
    headers,
    host: hostOf(url),
    port: portOf(url),
  });
}

async function tunnelTo(authority: string, rules: Rules): Promise<Duplex> {
  const route = await routeTo(new URL(`https://${authority}`), rules);
  if ("dial" in route) {
    const socket = route.dial();
    await once(socket, "connect");
    return socket;
  }
  const asking = requestThrough(route.proxy, { method: "CONNECT", path: authority, headers: { host: authority } });
  const [{ statusCode }, socket, early] = await once(asking.end(), "connect");
  socket.unshift(early);
  if (statusCode === 200) return socket;
  socket.destroy();
  throw new Error(`Your own proxy answered ${statusCode}.`);
}

function statusFor(error: unknown): [status: number, reason: string] {
  return [error instanceof Refused ? 403 : 502, errorMessage(error).replace(/[^ -~]/g, " ")];
}

export function splice(one: Duplex, other: Duplex): void {
  for (const [from, to] of [
    [one, other],
    [other, one],
  ] as const)
    from.on("error", () => to.destroy()).pipe(to);
  one.on("close", () => other.destroy());
}

/** An HTTP proxy that lets one box reach what its rules name, through the user's own proxy where there is one. */
export function createProxy(rules: Rules): Server {
  const server = createServer({ requestTimeout: 0 }, async (asked, response) => {
    const fail = (error: unknown): void => {
      const [status, reason] = statusFor(error);
      if (response.headersSent) response.destroy();
      else response.writeHead(status, reason).end(`${reason}\n`);
    };
    try {
      const url = new URL(asked.url ?? "");
      if (url.protocol !== "http:") throw new Error("Only http is relayed; use CONNECT.");
      const route = await routeTo(url, rules);
      const { "proxy-authorization": _, "proxy-connection": __, ...given } = asked.headers;
      const options = { method: asked.method, headers: { ...given, host: url.host } };
      const onward =
        "dial" in route
          ? request({ ...options, path: url.pathname + url.search, createConnection: route.dial })
          : requestThrough(route.proxy, { ...options, path: url.href });
      onward.on("error", fail).on("response", (answer) => {
        answer.on("error", fail).pipe(response.writeHead(answer.statusCode ?? 502, answer.headers));
      });
      response.on("close", () => onward.destroy());
      asked.pipe(onward);
    } catch (error) {
      fail(error);
    }
  });
  return server.on("connect", async ({ url = "" }, client: Duplex, early: Buffer) => {
    client.on("error", () => {});
    try {
      const remote = await tunnelTo(url, rules);
      if (client.destroyed) return void remote.destroy();
      client.write("HTTP/1.1 200 Connection established\r\n\r\n");
      remote.write(early);
      splice(client, remote);
    } catch (error) {
      const [status, reason] = statusFor(error);
      client.end(
        `HTTP/1.1 ${status} ${reason}\r\nConnection: close\r\nContent-Length: ${reason.length}\r\n\r\n${reason}`,
      );
    }
  });
}
