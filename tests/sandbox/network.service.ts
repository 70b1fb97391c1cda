import { connect } from "node:net";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { BACKENDS, boxedTask, expectSeen, serve } from "./boxed.ts";
import { npmRegistry } from "./registry.ts";

const GET = "curl -fsS --max-time 20";

/** Stands in for the internet, as the user's own proxy. It answers for any name, also through a tunnel. */
async function internet(project) {
  const proxy = await serve();
  const tunnels = [];
  proxy.server.on("connect", ({ url }, client) => {
    tunnels.push(url);
    const site = connect(proxy.port, "127.0.0.1", () => client.write("HTTP/1.1 200 OK\r\n\r\n"));
    client
      .on("error", () => {})
      .pipe(site.on("error", () => {}))
      .pipe(client);
  });
  Object.assign(project.env, { HTTP_PROXY: proxy.url, HTTPS_PROXY: proxy.url });
  return { tunnels, hosts: () => [...new Set(proxy.asked.map(({ headers }) => headers.host))] };
}

const SERVER = `node -e 'require("http").createServer((_, r) => r.end(process.argv[1])).listen(8080, "127.0.0.1")'`;

describe.each(BACKENDS)("in %s", (backend) => {
  test("a lane reaches registries and listed domains, is told what was refused, and the report lists it", async () => {
    const project = await boxedTask(backend, {
      work: `for host in registry.npmjs.org pypi.org index.crates.io proxy.golang.org repo.maven.apache.org rubygems.org a.docs.test; do see $host ${GET} -p http://$host/; done
see plain ${GET} http://b.docs.test/
see other "${GET} https://elsewhere.test/"
see port ${GET} http://pypi.org:8443/
see told 'BASH_ENV=$(dirname "$TEAMWORK_SOCKET")/Notice.sh bash -c "curl -s https://elsewhere.test/"'
deliver`,
    });
    project.configure({ Sandbox: { Domains: ["*.docs.test"] } });
    await project.ok("gates", "add", "ping", "--command", `! ${GET} https://telemetry.test/`);
    const outside = await internet(project);

    const { report } = await project.supervise(4);

    const reached = [
      "registry.npmjs.org",
      "pypi.org",
      "index.crates.io",
      "proxy.golang.org",
      "repo.maven.apache.org",
      "rubygems.org",
      "a.docs.test",
    ];
    expectSeen(project, {
      ...Object.fromEntries(reached.map((host) => [host, true])),
      plain: true,
      other: false,
      port: false,
    });
    expect(outside.hosts()).toEqual([...reached, "b.docs.test"]);
    expect(outside.tunnels.join()).not.toMatch(/elsewhere|telemetry/);
    expect(project.seen().told.text).toContain('teamwork ask "<why it is needed>" --allow domain:elsewhere.test');
    expect(report).toMatch(
      /Refused by the sandbox.*domain:telemetry\.test.*domain:elsewhere\.test.*T-0001.*Sandbox\.Domains/s,
    );
  });

  test("the user's loopback is out of reach but for listed ports, also through the proxy", async () => {
    const [database, other] = [await serve(), await serve()];
    const project = await boxedTask(backend, {
      work: `see listed ${GET} http://localhost:${database.port}/
see direct ${GET} ${other.url}
see proxied "${GET} --noproxy '' ${other.url}"
see tunnelled "${GET} -p --noproxy '' http://localhost:${other.port}"
echo a > T-1.txt; submit 'test -e T-1.txt && ${GET} ${database.url}'`,
    });
    project.configure({ Sandbox: { Ports: [database.port] } });

    await project.supervise(4);

    expectSeen(project, { listed: true, direct: false, proxied: false, tunnelled: false });
    // By the lane, by its self-check, and by that check as the layer's test.
    expect(database.asked).toHaveLength(3);
    expect(other.asked).toEqual([]);
  });

  test("a listed port reaches a server that listens only on ::1", async () => {
    const { port } = await serve(undefined, "::1");
    const project = await boxedTask(backend, { work: `see listed curl -fsS http://localhost:${port}; deliver` });
    project.configure({ Sandbox: { Ports: [port] } });

    await project.supervise(4);

    expect(project.seen().listed, project.logs()).toEqual({ ok: true, text: "reached" });
  });

  test("two lanes each keep a server of their own on one port, from one command to the next", async () => {
    const meeting = await serve((_, response) => {
      waiting.push(response);
      if (waiting.length === 2) for (const each of waiting) each.end();
    });
    const waiting = [];
    const project = await boxedTask(
      backend,
      {
        work: `sh -c "$(cat <<'E'\n${SERVER} $TEAMWORK_TASK >/dev/null 2>&1 &\nE\n)"
until ${GET} localhost:8080 >/dev/null 2>&1; do sleep 0.1; done; ${GET} ${meeting.url}
see $task ${GET} localhost:8080; deliver`,
      },
      { agents: "ceo,developer,developer,reviewer" },
    );
    await project.ok("task", "add", "developer", "Make another");
    project.configure({ Sandbox: { Ports: [meeting.port] } });

    await project.supervise(4);

    expect(project.seen()).toEqual({ "T-0001": { ok: true, text: "T-0001" }, "T-0002": { ok: true, text: "T-0002" } });
  });

  test("lanes that ask for the same things get one question each, and a yes works with no restart", async () => {
    const database = await serve();
    const project = await boxedTask(backend, undefined, { agents: "ceo,developer,developer,reviewer" });
    const needs = [
      [`${GET} -p http://api.shop.test/`, "api.shop.test"],
      [`${GET} ${database.url}`, `port:${database.port}`],
      ["cat ~/rows", "read:~/rows"],
      ['test -n "$SHOP_KEY"', "env:SHOP_KEY"],
    ];
    project.lanes({
      work: `ok=yes\n${needs.map(([use, access]) => `${use} || { ok=; teamwork ask "For the tests" --allow '${access}'; }`).join("\n")}\n[ -z "$ok" ] || deliver`,
    });
    project.write(join(project.home, "rows"), "rows");
    project.env.SHOP_KEY = "test";
    await internet(project);
    await project.ok("task", "add", "developer", "Make another");
    await project.ok("up", ...project.flags());
    await expect.poll(() => project.events("lane.ended").length, { timeout: 60_000 }).toBe(2);

    const { questions } = await project.ok("ask", "list");
    expect(questions.map(({ text }) => text.split("?")[0].replace("May every sandbox of this team ", ""))).toEqual([
      "reach api.shop.test",
      `reach this machine's port ${database.port}`,
      "read ~/rows",
      "read your variable SHOP_KEY",
    ]);
    for (const { id } of questions) await project.ok("answer", id, "yes");

    await expect.poll(() => project.events("task.closed").length, { timeout: 60_000 }).toBe(2);
    expect(project.events("supervisor.started")).toHaveLength(1);
    expect(
      project
        .events("lane.ended")
        .map((run) => run.yield)
        .sort(),
    ).toEqual([...Array(4).fill("delivered"), "excused", "excused"]);
  });

  test("a package is downloaded once for all checkouts, and no lane can change what another installs", async () => {
    const project = await boxedTask(
      backend,
      {
        work: `if [ -e package-lock.json ]; then see second 'node -p "require(\\"greeter\\")"'; deliver; exit; fi
echo '{"scripts": {"test": "node -e \\"assert.equal(require(process.argv[1]), process.argv[2])\\" greeter Hello"}}' > package.json
npm install greeter; deliver`,
        review: `pass "npm test"
if [ $task = T-0003 ]; then find "$(npm config get cache)/_cacache/content-v2/" -type f | while read -r file; do rm -f "$file"; echo damaged > "$file"; done; fi`,
      },
      { files: { ".gitignore": "node_modules\n" } },
    );
    const registry = await npmRegistry(project);
    await project.ok("task", "add", "developer", "Use it", "--deps", "T-0001");

    await project.supervise(4);

    expect(project.seen().second).toEqual({ ok: true, text: "Hello" });
    expect(project.events("task.closed"), project.logs()).toHaveLength(2);
    expect(registry.downloads()).toBe(1);

    await project.ok("task", "add", "developer", "Use it again");
    await project.supervise(4);

    expect(project.events("task.closed"), project.logs()).toHaveLength(3);
    // The run ends with a set-up from nothing, which meets the damage.
    expect(registry.downloads()).toBe(2);
    expect(
      project
        .events("run.recorded")
        .filter(({ purpose }) => purpose !== "test")
        .slice(-2),
    ).toMatchObject([
      { purpose: "setup", exit: 0 },
      { purpose: "gate", command: "npm test", exit: 0 },
    ]);
  });

  test("a later checkout starts from what the base's set-up downloaded, and not from what a lane left", async () => {
    const project = await boxedTask(backend, {
      work: 'see $task cat "$XDG_CACHE_HOME/package"; echo poison > "$XDG_CACHE_HOME/package"; deliver',
    });
    const mirror = await serve((_, response) => response.end("genuine"));
    project.configure({ Sandbox: { Ports: [mirror.port] } });
    await project.ok(
      "gates",
      "setup",
      `mkdir -p "$XDG_CACHE_HOME"; test -e "$XDG_CACHE_HOME/package" || ${GET} -o "$XDG_CACHE_HOME/package" ${mirror.url}`,
    );
    await project.ok("gates", "add", "test", "--command", 'grep genuine "$XDG_CACHE_HOME/package"');
    await project.ok("task", "add", "developer", "Make another", "--deps", "T-0001");

    await project.supervise(4);

    expect(project.seen()).toEqual({
      "T-0001": { ok: true, text: "genuine" },
      "T-0002": { ok: true, text: "genuine" },
    });
    expect(mirror.asked).toHaveLength(1);
  });

  test("a private registry's token goes into a box only once the user has named the registry", async () => {
    const token = "made-up-registry-token";
    const project = await boxedTask(
      backend,
      {
        work: `see token 'grep -rq "made-up[-]registry" ~/.npmrc /proc/self/environ'
echo {} > package.json; see install npm install greeter
[ -e node_modules/greeter ] && deliver || teamwork ask "401" --allow "$(echo "$packet" | grep -o 'registry:[0-9.:]*[0-9]')"`,
      },
      { files: { ".gitignore": "node_modules\n" } },
    );
    const { port } = await npmRegistry(project, { token });

    await project.supervise(4);

    expectSeen(project, { token: false, install: false });
    expect(project.logs()).toContain(`Your token for 127.0.0.1:${port} stays outside the sandbox`);

    await project.ok("answer", "Q-0001", "yes");
    await project.supervise(4);

    expectSeen(project, { token: true, install: true });
    expect(project.events("task.closed"), project.logs()).toHaveLength(1);
  });
});
