import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { mkdirSync, writeFileSync } from "node:fs";
import { createServer, type Server } from "node:http";
import type { AddressInfo } from "node:net";
import { join } from "node:path";
import { getRequestListener } from "@hono/node-server";
import { openTeam } from "../../delivery/open-team.ts";
import { errorCode } from "../../failure.ts";
import type { TeamPaths } from "../../project/paths.ts";
import type { Caller } from "../../project/session.ts";
import { readText } from "../../system/files/read.ts";
import { HOST_VARIABLES } from "../../system/process/under-host.ts";
import { boardApp } from "./app.ts";
import { LOOPBACK } from "./guard.ts";
import { LiveTeam } from "./live.ts";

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
  const team = await openTeam(caller);
  const agentsOwn = ["TEAMWORK_AGENT", ...HOST_VARIABLES];
  const env = Object.fromEntries(Object.entries(caller.env).filter(([name]) => !agentsOwn.includes(name)));
  const live = new LiveTeam(team, { cwd: team.project.root, team: team.name, env });
  try {
    const token = boardToken(team.paths, newToken);
    const server = createServer(getRequestListener(boardApp(live, token).fetch, { overrideGlobalObjects: false }));
    const port = await listenFrom(server, wanted);
    const close = (): Promise<void> => {
      server.close().closeAllConnections();
      return live.close();
    };
    return { url: `http://${LOOPBACK}:${port}/?token=${token}`, port, close };
  } catch (error) {
    await live.close();
    throw error;
  }
}

/** A team keeps its token, so that a bookmark outlasts the server. It lies in git's directory, which is never committed. */
function boardToken(paths: TeamPaths, renew: boolean): string {
  const path = join(paths.supervisor, "BoardToken");
  const kept = readText(path) ?? "";
  if (!renew && /^[\da-f]{32}$/.test(kept)) return kept;
  const token = randomBytes(16).toString("hex");
  mkdirSync(paths.supervisor, { recursive: true });
  writeFileSync(path, token, { mode: 0o600 });
  return token;
}
