import type pg from "pg";
import { type Server, SOCKET_FOLDERS } from "./servers.ts";
import { passwordIn } from "./user-files.ts";

const METHODS = {
  authenticationCleartextPassword: "password",
  authenticationMD5Password: "md5",
  authenticationSASL: "scram-sha-256",
};

/** Holds one login to `require_auth` and `channel_binding`, which the driver does not, before a password is sent. */
export class Login {
  private method = "none";
  private bound = false;
  private proved = false;

  constructor(
    private readonly server: Server,
    private readonly encrypted: boolean,
  ) {}

  watch({ connection }: pg.Client): void {
    for (const [event, method] of Object.entries(METHODS)) {
      connection.on(event, ({ mechanisms }: { mechanisms?: string[] }) => {
        this.method = method;
        this.bound = this.encrypted && !!mechanisms?.includes("SCRAM-SHA-256-PLUS");
      });
    }
    connection.on("authenticationSASLFinal", () => (this.proved = true));
  }

  password(): string {
    this.requireAllowed();
    const { password, passfile, host, port, dbname, user } = this.server;
    const names = SOCKET_FOLDERS.includes(host) ? ["localhost", host] : [host];
    return password || passwordIn(passfile, [names, [port], [dbname], [user]]);
  }

  /** A server may let a client in without asking, or halfway through proving itself. */
  finish(): void {
    if (this.method === METHODS.authenticationSASL && !this.proved) throw new Error("the server broke off the login");
    this.requireAllowed();
  }

  private requireAllowed(): void {
    const { require_auth, channel_binding } = this.server;
    if (channel_binding === "require" && !this.bound)
      throw new Error("channel_binding is require, and the server offers no SCRAM login over TLS");
    const listed = require_auth ? require_auth.split(",") : [];
    const barring = listed.every((each) => each.startsWith("!"));
    if (barring ? listed.includes(`!${this.method}`) : !listed.includes(this.method))
      throw new Error(`require_auth does not allow the server's method, which is ${this.method}`);
  }
}
