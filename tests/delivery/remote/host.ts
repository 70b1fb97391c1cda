import { execFileSync } from "node:child_process";
import { createServer } from "node:http";
import { join } from "node:path";
import { onTestFinished } from "vitest";
import { team } from "../../support/project.ts";

export const TOKEN = "made-up-token-for-loopback";

/**
 * A server on loopback. `routes` maps "METHOD /path" to a body, or to a function of the request that gives one.
 * `reply` sets a status and headers. Any other path is a 404.
 */
export async function serve(routes = {}) {
  const requests = [];
  const server = createServer(async (incoming, outgoing) => {
    const url = new URL(incoming.url, "http://127.0.0.1");
    const sent = Buffer.concat(await incoming.toArray()).toString();
    const request = {
      route: `${incoming.method} ${url.pathname}`,
      query: Object.fromEntries(url.searchParams),
      headers: incoming.headers,
      body: sent && JSON.parse(sent),
    };
    requests.push(request);
    const route = routes[request.route] ?? reply(404, { message: "Not Found" });
    const answer = typeof route === "function" ? route(request) : route;
    const { status, body, headers } = answer instanceof Reply ? answer : reply(200, answer);
    outgoing.writeHead(status, headers).end(typeof body === "string" ? body : JSON.stringify(body));
  });
  await new Promise((ready) => server.listen(0, "127.0.0.1", ready));
  onTestFinished(() => {
    server.closeAllConnections();
    server.close();
  });
  return { url: `http://127.0.0.1:${server.address().port}`, routes, requests };
}

class Reply {}

export function reply(status, body = "", headers = {}) {
  return Object.assign(new Reply(), { status, body, headers });
}

/** A team with one gate, whose origin is a bare repository. */
export async function shop(options) {
  const project = await team(options);
  project.bare = join(project.folder, "origin.git");
  project.git("init", "-q", "--bare", "--initial-branch=main", project.bare);
  project.git("remote", "add", "origin", project.bare);
  project.remoteGit = (...args) =>
    execFileSync("git", args, { cwd: project.bare, env: project.env, encoding: "utf8", stdio: "pipe" }).trim();
  await project.ok("gates", "add", "test", "--command", "test ! -e broken");
  return project;
}

/** The same, already pushed, with a stand-in for GitHub's API. */
export async function shopOnGithub(routes, options) {
  const project = await shop(options);
  const host = await serve(routes);
  project.git("push", "-q", "origin", "main");
  project.remote = { Host: "github", Api: host.url, Repository: "acme/shop" };
  project.configure({ Remote: project.remote });
  Object.assign(project.env, { GH_HOST: host.url, GH_ENTERPRISE_TOKEN: TOKEN });
  return { project, host };
}

/** Pushes a commit to the origin, as someone else would. */
export function pushFromElsewhere(project, files, branch = "main") {
  const cwd = join(project.folder, `elsewhere-${project.remoteGit("rev-parse", branch)}`);
  project.git("clone", "-q", "--branch", branch, project.bare, cwd);
  const commit = project.commit(files, { cwd });
  project.git("push", "-q", "origin", branch, { cwd });
  return commit;
}

export async function loopReasons(project, prefix) {
  return (await project.exits(1, "loop")).reasons.filter(({ code }) => code.startsWith(prefix));
}
