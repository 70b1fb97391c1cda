import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { chownSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { createServer } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, onTestFinished } from "vitest";

const NOBODY = 65534;
export const PASSWORD = "made-up-password";
export const REPO = "/repos/acme/shop";

async function freePort() {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = server.address();
  await once(server.close(), "close");
  return port;
}

/** A real Gitea on loopback, with the users `acme`, `peer` and `stranger`. It does not run as root. */
export async function startGitea() {
  const program = process.env.GITEA_BIN;
  expect(program, "GITEA_BIN names the gitea program, such as conda-forge's").toBeTruthy();
  const home = mkdtempSync(join(tmpdir(), "teamwork-gitea-"));
  const port = await freePort();
  const url = `http://127.0.0.1:${port}`;
  const config = join(home, "app.ini");
  const sections = {
    server: [
      `HTTP_ADDR = 127.0.0.1`,
      `HTTP_PORT = ${port}`,
      `ROOT_URL = ${url}`,
      "DISABLE_SSH = true",
      "OFFLINE_MODE = true",
    ],
    database: ["DB_TYPE = sqlite3"],
    security: ["INSTALL_LOCK = true"],
    cron: ["ENABLED = false"],
    "cron.update_checker": ["ENABLED = false"],
    api: ["MAX_RESPONSE_ITEMS = 2"],
  };
  writeFileSync(
    config,
    Object.entries(sections)
      .flatMap(([name, keys]) => [`[${name}]`, ...keys])
      .join("\n"),
  );
  const user = process.getuid() === 0 ? { uid: NOBODY, gid: NOBODY } : {};
  if (user.uid) for (const path of [home, config]) chownSync(path, NOBODY, NOBODY);
  const options = {
    ...user,
    cwd: home,
    env: { PATH: process.env.PATH, HOME: home, USER: "gitea", GITEA_WORK_DIR: home },
  };
  const run = (...args) => execFileSync(program, [...args, "--config", config], { ...options, encoding: "utf8" });
  run("migrate");
  const tokenOf = (name) =>
    /[\da-f]{40}/.exec(
      run(
        "admin",
        "user",
        "create",
        "--username",
        name,
        "--password",
        PASSWORD,
        "--email",
        `${name}@example.invalid`,
        "--must-change-password=false",
        "--access-token",
      ),
    )[0];
  const tokens = { acme: tokenOf("acme"), peer: tokenOf("peer"), stranger: tokenOf("stranger") };
  const server = spawn(program, ["web", "--config", config], { ...options, stdio: "ignore" });
  onTestFinished(async () => {
    if (server.kill("SIGKILL")) await once(server, "exit");
    rmSync(home, { recursive: true, force: true, maxRetries: 3 });
  });
  await expect.poll(async () => (await fetch(`${url}/api/healthz`)).ok, { timeout: 60_000 }).toBe(true);
  const api = async (method, path, body, by = "acme") => {
    const headers = { authorization: `token ${tokens[by]}`, "content-type": "application/json" };
    const response = await fetch(`${url}/api/v1${path}`, { method, headers, body: JSON.stringify(body) });
    const text = await response.text();
    expect(response.ok, `${path}: ${text}`).toBe(true);
    return text && JSON.parse(text);
  };
  return { url, token: tokens.acme, api };
}
