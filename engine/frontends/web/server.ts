import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { createServer, type Server } from "node:http";
import type { AddressInfo } from "node:net";
import { join } from "node:path";
import { getRequestListener } from "@hono/node-server";
import { errorCode } from "../../failure.ts";
import type { Caller } from "../../project/session.ts";
import { boardFolder } from "../../project/worktrees.ts";
import { readText } from "../../system/files/read.ts";
import { bestEffort, replaceFile } from "../../system/files/write.ts";
import { boardApp } from "./app.ts";
import { LOOPBACK } from "./guard.ts";
import { ServedTeams } from "./teams.ts";

export interface Board {
  url: string;
  port: number;
  close(): Promise<void>;
}

const DEFAULT_PORT = 7420;
const LAST_PORT = 65_535;

async function listenFrom(server: Server, first: number): Promise<number> {
  for (let port = first; ; port++) {
    try {
      await once(server.listen(port, LOOPBACK), "listening");
      return (server.address() as AddressInfo).port;
    } catch (error) {
      if (errorCode(error) !== "EADDRINUSE" || port === LAST_PORT) throw error;
    }
  }
}

/** Serves until closed. Whoever started it, and from whichever worktree, the page acts as the person. */
export async function serveBoard(
  caller: Caller,
  { port: wanted = DEFAULT_PORT, newToken = false }: { port?: number; newToken?: boolean } = {},
): Promise<Board> {
  const teams = await ServedTeams.open(caller);
  try {
    const token = boardToken(caller.env, newToken);
    const server = createServer(getRequestListener(boardApp(teams, token).fetch, { overrideGlobalObjects: false }));
    const port = await listenFrom(server, wanted);
    const close = (): Promise<void> => {
      server.close().closeAllConnections();
      return teams.close();
    };
    const query = new URLSearchParams({ token, ...(teams.home && { team: teams.home.id }) });
    return { url: `http://${LOOPBACK}:${port}/?${query}`, port, close };
  } catch (error) {
    await teams.close();
    throw error;
  }
}

/** A user keeps one token, so that a bookmark outlasts the server, whichever project that was started in. */
function boardToken(env: NodeJS.ProcessEnv, renew: boolean): string {
  const path = join(boardFolder(env), "Token");
  const kept = readText(path) ?? "";
  if (!renew && /^[\da-f]{32}$/.test(kept)) return kept;
  const token = randomBytes(16).toString("hex");
  bestEffort(() => replaceFile(path, token, { secret: true }));
  return token;
}
