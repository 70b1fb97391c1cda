import { execFileSync } from "node:child_process";
import { createHash } from "node:crypto";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { serve } from "./boxed.ts";

/** An npm registry on loopback with the package `greeter`. With `token`, it answers only to that. */
export async function npmRegistry(project, { token } = {}) {
  const source = join(project.folder, "greeter");
  project.write(join(source, "package/package.json"), '{"name": "greeter", "version": "1.0.0"}');
  project.write(join(source, "package/index.js"), 'module.exports = "Hello";');
  execFileSync("tar", ["czf", "greeter.tgz", "package"], { cwd: source });
  const packed = readFileSync(join(source, "greeter.tgz"));
  const integrity = `sha512-${createHash("sha512").update(packed).digest("base64")}`;
  const registry = await serve(({ url, headers }, response) => {
    if (token && headers.authorization !== `Bearer ${token}`) return response.writeHead(401).end("{}");
    if (!url.startsWith("/greeter")) return response.writeHead(404).end("{}");
    const dist = { tarball: `http://${headers.host}/greeter.tgz`, integrity };
    const versions = { "1.0.0": { name: "greeter", version: "1.0.0", dist } };
    response.end(
      url.endsWith(".tgz") ? packed : JSON.stringify({ name: "greeter", "dist-tags": { latest: "1.0.0" }, versions }),
    );
  });
  const login = token ? `//127.0.0.1:${registry.port}/:_authToken=${token}\n` : "";
  project.write(join(project.home, ".npmrc"), `registry=${registry.url}/\n${login}`);
  return { ...registry, downloads: () => registry.asked.filter(({ url }) => url.endsWith(".tgz")).length };
}
