import "./navigator.ts";
import { lookup } from "node:dns/promises";
import type { Socket } from "node:net";
import pg from "pg";
import { errorCode, errorMessage } from "../../failure.ts";
import type { Parameters } from "./keywords.ts";
import { Login } from "./login.ts";
import { type Server, serversOf } from "./servers.ts";

const CONNECT_SECONDS = 4;
export const ANSWER_MS = 5000;

const CONNECTION_LOST = /^(Connection terminated|timeout expired|Client .* not queryable)/;
const NO_TLS = "does not support SSL";
const NOT_YET = "57P03";
const NO_RULE = "28000";

/** Whether to use TLS, in the order in which each mode tries. */
const TRIES: Record<string, boolean[]> = { disable: [false], allow: [false, true], prefer: [true, false] };

const STANDING = "SELECT pg_is_in_recovery() AS standby, current_setting('transaction_read_only') = 'on' AS locked";

/** As during a failover, so it is worth waiting for. */
class WrongStanding extends Error {}

export function socketOf(client: pg.Client): Socket {
  return client.connection.stream as Socket;
}

export function isUnreachable(error: unknown): boolean {
  return (
    error instanceof WrongStanding ||
    /^E(CONN|PIPE|TIMEDOUT|HOST|NET|NOTFOUND|AI_AGAIN)/.test(errorCode(error) ?? "") ||
    CONNECTION_LOST.test(errorMessage(error)) ||
    Reflect.get(Object(error), "syscall") === "connect"
  );
}

async function logIn(server: Server, encrypted: boolean): Promise<pg.Client> {
  const { host, hostaddr, connect_timeout, sslnegotiation } = server;
  const login = new Login(server, encrypted);
  const client = new pg.Client({
    // The driver sends any name that it is given in the TLS greeting.
    host: hostaddr || (encrypted && server.sslsni === "0" ? (await lookup(host)).address : host),
    port: Number(server.port),
    user: server.user,
    database: server.dbname,
    password: () => login.password(),
    options: server.options,
    application_name: server.application_name || server.fallback_application_name || "teamwork",
    ssl: encrypted && (await import("./tls.ts")).tlsOptionsOf(server),
    sslnegotiation: encrypted && sslnegotiation === "direct" ? "direct" : "postgres",
    enableChannelBinding: encrypted && server.channel_binding !== "disable",
    keepAlive: server.keepalives !== "0",
    keepAliveInitialDelayMillis: 1000 * (Number(server.keepalives_idle) || 0),
    connectionTimeoutMillis: 1000 * Math.max(0, Number(connect_timeout || CONNECT_SECONDS)),
  });
  login.watch(client);
  // The next statement meets the same trouble, and reports it.
  client.on("error", () => {});
  try {
    await client.connect();
    login.finish();
  } catch (error) {
    socketOf(client).destroy();
    throw error;
  }
  const socket = socketOf(client);
  socket.setTimeout(ANSWER_MS).on("timeout", () => socket.destroy(new Error("timeout expired")));
  return client;
}

async function negotiate(server: Server): Promise<pg.Client> {
  const errors: unknown[] = [];
  const isSocket = !server.hostaddr && server.host.startsWith("/");
  for (const encrypted of isSocket ? [false] : (TRIES[server.sslmode] ?? [true])) {
    try {
      return await logIn(server, encrypted);
    } catch (error) {
      if (
        /^(connect|getaddrinfo)$/.test(Reflect.get(Object(error), "syscall")) ||
        errorMessage(error) === "timeout expired"
      )
        throw error;
      errors.push(error);
    }
  }
  // That the server does not take one of the two ways says less than why the other failed.
  const telling = errors.filter((error) => !errorMessage(error).includes(NO_TLS));
  throw telling.find((error) => errorCode(error) !== NO_RULE) ?? telling[0] ?? errors[0];
}

async function requireStanding(client: pg.Client, wanted: string): Promise<void> {
  if (wanted === "any") return;
  const [{ standby, locked }] = (await client.query(STANDING)).rows;
  if (![standby ? "standby" : "primary", locked ? "read-only" : "read-write"].includes(wanted))
    throw new WrongStanding(`no server that answers is ${wanted}, as target_session_attrs asks`);
}

/** Connects as psql does: it goes on to the next server if one is away or of the wrong kind, but not if one says no. */
export async function connect(given: Parameters): Promise<pg.Client> {
  const servers = serversOf(given);
  const asked = servers[0]?.target_session_attrs || "any";
  const errors: unknown[] = [];
  for (const wanted of asked === "prefer-standby" ? ["standby", "any"] : [asked]) {
    for (const server of servers) {
      let client: pg.Client | undefined;
      try {
        client = await negotiate(server);
        await requireStanding(client, wanted);
        return client;
      } catch (error) {
        client?.end().catch(() => {});
        if (!isUnreachable(error) && errorCode(error) !== NOT_YET) throw error;
        errors.push(error);
      }
    }
  }
  throw errors.find((error) => error instanceof WrongStanding) ?? errors.at(-1);
}
