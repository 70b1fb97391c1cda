import { once } from "node:events";
import { createServer, type Server } from "node:http";
import type { AddressInfo } from "node:net";
import { getRequestListener } from "@hono/node-server";
import { openTeam } from "../../delivery/open-team.ts";
import { errorCode } from "../../failure.ts";
import type { Caller } from "../../project/session.ts";
import { HOST_VARIABLES } from "../../system/process/under-host.ts";
import { boardApp } from "./app.ts";
import { LOOPBACK } from "./guard.ts";
import { LiveTeam } from "./live.ts";
import { boardToken } from "./token.ts";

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
