import type { HttpBindings } from "@hono/node-server";
import type { Context, MiddlewareHandler } from "hono";
import { secureHeaders } from "hono/secure-headers";
import { sha256 } from "../../digest.ts";

export const LOOPBACK = "127.0.0.1";

export type Served = { Bindings: HttpBindings };

const SELF = ["'self'"];
const NONE = ["'none'"];

/** With no trusted type allowed, the browser refuses every way of turning a string into markup. */
export const strictHeaders = secureHeaders({
  strictTransportSecurity: false,
  xFrameOptions: "DENY",
  contentSecurityPolicy: {
    defaultSrc: NONE,
    scriptSrc: SELF,
    styleSrc: SELF,
    imgSrc: SELF,
    connectSrc: SELF,
    baseUri: NONE,
    formAction: NONE,
    frameAncestors: NONE,
    requireTrustedTypesFor: ["'script'"],
    trustedTypes: NONE,
  },
});

function refuse(c: Context, status: 401 | 403, code: string, message: string): Response {
  const hint = "Open the whole address that `teamwork ui` prints.";
  if (c.req.path === "/") return c.text(`${message} ${hint}\n`, status);
  return c.json({ error: { code, message, hint } }, status);
}

/** The Host check stops a site that points its own name at this machine; the token stops every other local caller. */
export function admit(token: string): MiddlewareHandler<Served> {
  // Digests are compared, so that the time taken says nothing of the token.
  const expected = sha256(token);
  return async (c, next) => {
    c.header("Cache-Control", "no-store");
    const { host, origin } = new URL(`http://${LOOPBACK}:${c.env.incoming.socket.localPort}`);
    if (c.req.header("Host") !== host) return refuse(c, 403, "bad-host", `The board answers only at ${host}.`);
    if ((c.req.header("Origin") ?? origin) !== origin)
      return refuse(c, 403, "bad-origin", "The board answers only its own page.");
    if (sha256(c.req.query("token") ?? "") !== expected)
      return refuse(c, 401, "bad-token", "This address lacks the board's token.");
    return next();
  };
}
