import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { appendFileSync, chownSync, mkdtempSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { type AddressInfo, createServer } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";

const VERSIONS = "/usr/lib/postgresql";

export const PASSWORD = ["made-up-pw", 4711].join("-");

/** A throwaway PostgreSQL cluster on loopback, from Debian's `postgresql`. The server will not run as root. */
export class Cluster {
  readonly folder = mkdtempSync(join(tmpdir(), "teamwork-postgres-"));
  readonly port: number;
  readonly programs = join(VERSIONS, String(Math.max(...readdirSync(VERSIONS).map(Number))), "bin");
  private readonly owner = process.getuid?.() === 0 ? { uid: 65534, gid: 65534 } : undefined;
  private databases = 0;

  private constructor(port: number) {
    this.port = port;
    if (this.owner) chownSync(this.folder, this.owner.uid, this.owner.gid);
  }

  static async create(): Promise<Cluster> {
    const probe = createServer().listen(0, "127.0.0.1");
    await once(probe, "listening");
    const cluster = new Cluster((probe.address() as AddressInfo).port);
    await once(probe.close(), "close");
    writeFileSync(join(cluster.folder, "password"), PASSWORD);
    cluster.run("initdb", "-D", "data", "-U", "team", "--pwfile=password", "-A", "scram-sha-256", "--no-sync");
    cluster.configure(`listen_addresses = '127.0.0.1'`, `port = ${cluster.port}`, `unix_socket_directories = ''`);
    cluster.configure("max_connections = 300");
    cluster.start();
    return cluster;
  }

  configure(...settings: string[]): void {
    appendFileSync(join(this.folder, "data", "postgresql.conf"), `${settings.join("\n")}\n`);
  }

  start(): void {
    this.run("pg_ctl", "-D", "data", "-l", "log", "-w", "start");
  }

  /** With no checkpoint, as in a crash. */
  stop(): void {
    this.run("pg_ctl", "-D", "data", "-m", "immediate", "-w", "stop");
  }

  /** Makes an empty database, and gives its address. */
  database(): string {
    const name = `db${++this.databases}`;
    this.sql(this.url("postgres"), `CREATE DATABASE ${name}`);
    return this.url(name);
  }

  sql(url: string, statement: string): string {
    return this.run("psql", "-XAtq", "-v", "ON_ERROR_STOP=1", "-c", statement, url).trim();
  }

  /** Runs one of the server's programs, or one named by its path, as the cluster's owner and in its folder. */
  run(program: string, ...args: string[]): string {
    const path = program.includes("/") ? program : join(this.programs, program);
    return execFileSync(path, args, { cwd: this.folder, env: {}, encoding: "utf8", stdio: "pipe", ...this.owner });
  }

  remove(): void {
    this.stop();
    rmSync(this.folder, { recursive: true, force: true });
  }

  private url(database: string): string {
    return `postgres://team:${PASSWORD}@127.0.0.1:${this.port}/${database}`;
  }
}
