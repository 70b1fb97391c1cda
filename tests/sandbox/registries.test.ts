import { rmSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { afterEach, describe, expect, test, vi } from "vitest";
import { registriesOf } from "../../engine/sandbox/registries.ts";
import { RUNS } from "../support/fuzz.ts";
import { Project } from "../support/project.ts";

afterEach(vi.unstubAllEnvs);

function copied(files, allowed = [], env = {}) {
  const project = new Project();
  for (const [name, text] of Object.entries(files)) project.write(join(project.home, name), text);
  vi.stubEnv("HOME", project.home);
  const found = registriesOf(env, allowed, []);
  rmSync(project.folder, { recursive: true });
  return found;
}

const secretsIn = (found) => [...new Set(JSON.stringify(found).match(/DECOY\w*|987654321/g))].sort();

/** DECOYa is the token of a.example, DECOYb that of b.example, and DECOYx belongs to no registry. */
const SETTINGS = {
  npm: {
    ".npmrc": `registry=https://a.example/npm/ ; was DECOYx
_auth=DECOYa
@auth0:registry=https://b.example/
//b.example/:_authToken=DECOYb
//b.example/:always-auth=true
# //b.example/:_authToken=DECOYx
//registry.npmjs.org/:_authToken=DECOYx
https-proxy=http://me:DECOYx@proxy.example:3128
`,
  },
  "Yarn 1": {
    ".yarnrc": `registry "https://me:DECOYa@a.example/"\n"@corp:registry" "https://b.example/"\n"//b.example/:_authToken" "DECOYb"\n`,
  },
  "Yarn 4": {
    ".yarnrc.yml": `httpsProxy: "http://me:DECOYx@proxy.example"
npmAuthToken: "ab//DECOYa"
npmRegistryServer: "https://a.example"
npmScopes:
  corp:
    npmRegistryServer: "https://b.example"
    npmAuthToken: DECOYb
npmRegistries:
  "//c.example":
    npmAuthToken: 987654321
  "https://me:DECOYx@d.example":
    npmAlwaysAuth: true
`,
  },
  Bun: {
    ".bunfig.toml": `[install]\nregistry = { token = "DECOYa", url = "https://a.example" }\n[install.scopes]\ncorp = "https://me:DECOYb@b.example/"\n`,
  },
  pip: {
    ".config/pip/pip.conf": `[global]
index-url:https://me:p@DECOYa@a.example/simple
extra-index-url =
    https://me:DECOYb==@b.example/simple
    https://me:it's,DECOYx@c.example/simple https://me:DECOYx@d.example/simple
proxy = http://me:DECOYx@proxy.example
`,
  },
  "uv and .netrc": {
    ".config/uv/uv.toml": `[[index]]\nurl = "https://a.example/simple"\n[[index]]\nurl = "https://b.example/simple"\n`,
    ".netrc": `machine a.example login me password DECOYa
machine b.example
  login me
  password DECOYb
machine github.com login me password DECOYx
default login me password DECOYx
`,
  },
  Cargo: {
    ".cargo/config.toml": `[registries.one]\nindex = "sparse+https://a.example/index/"\n[registries.two]\nindex = "sparse+https://b.example/"\ntoken = "DECOYb"\n[env]\nSIGNING = "DECOYx"\n`,
    ".cargo/credentials.toml": `[registry]\ntoken = "DECOYx"\n[registries.one]\ntoken = "Bearer DECOYa"\n`,
  },
  Maven: {
    ".m2/settings.xml": `<settings xmlns="http://maven.apache.org/SETTINGS/1.0.0">
  <servers>
    <server><id>one</id><username>me</username><password>DECOYa</password></server>
    <server><id>two</id><password>DECOYb</password></server>
    <server><id>deploy</id><password>DECOYx</password></server>
  </servers>
  <mirrors><mirror><id>one</id><url>https://a.example/maven</url><mirrorOf>*</mirrorOf></mirror></mirrors>
  <profiles><profile>
    <!-- DECOYx -->
    <properties><gpg.passphrase>DECOYx</gpg.passphrase></properties>
    <repositories><repository><id>two</id><url>https://b.example/maven</url></repository></repositories>
  </profile></profiles>
</settings>
`,
  },
  Bundler: {
    ".bundle/config": `---\nBUNDLE_A__EXAMPLE: "me:DECOYa"\nBUNDLE_MIRROR__ALL: "https://me:DECOYb@b.example"\nBUNDLE_GEM__PUSH_KEY: "DECOYx"\n`,
  },
  Go: { ".config/go/env": "GOPROXY=https://me:DECOYa@a.example,https://me:DECOYb@b.example|direct\nGOAUTH=DECOYx\n" },
};

describe.each(Object.entries(SETTINGS))("the settings of %s", (_, plain) => {
  const fromWindows = Object.entries(plain).map(([name, text]) => [name, `\ufeff${text.replaceAll("\n", "\r\n")}`]);

  test.each([
    ["as written", plain],
    ["with CRLF and a BOM", Object.fromEntries(fromWindows)],
  ])("%s give their addresses, and a token only for a host that is allowed", (_, files) => {
    const found = copied(files);
    const hosts = found.addresses.map((address) => new URL(address).host);

    expect(secretsIn(found)).toEqual([]);
    expect(hosts).toEqual(expect.arrayContaining(["a.example", "b.example"]));
    expect(hosts).not.toContain("proxy.example");
    expect(found.withheld).toEqual(expect.arrayContaining(["a.example", "b.example"]));
    expect(secretsIn(copied(files, ["A.example"]))).toEqual(["DECOYa"]);
    expect(secretsIn(copied(files, ["b.example"]))).toEqual(["DECOYb"]);
  });
});

test("a token in a variable is filled in only for its own registry", () => {
  // biome-ignore lint/suspicious/noTemplateCurlyInString: that is how npm names a variable
  const files = { ".npmrc": "//a.example/:_authToken=${NPM_TOKEN}\ninit-license=${NPM_TOKEN}\n" };
  const env = { NPM_TOKEN: "DECOYa", PIP_INDEX_URL: "https://me:DECOYb@b.example/", UV_INDEX_B_PASSWORD: "DECOYx" };

  expect(secretsIn(copied(files, [], env))).toEqual([]);
  expect(copied(files, [], env).env.PIP_INDEX_URL).toBe("https://b.example/");
  expect(copied(files, ["a.example"], env).files[".npmrc"]).toBe("//a.example/:_authToken=DECOYa\ninit-license=\n");
});

test("a file that its own tool could not read is left out", () => {
  expect(copied({ ".yarnrc.yml": 'npmAuthToken: "DECOYx\n  : [' }).files).toEqual({});
});

test("no password in an address comes through, whatever it is made of", () => {
  const marks = fc.string({ unit: fc.constantFrom(..."a1=@:,|'!$&*+;%~._-"), maxLength: 6 });
  const holds = (before, after) => {
    const url = `https://me:${before}DECOY${after}@a.example/simple`;
    const found = copied({
      ".npmrc": `registry=${url}\n  @corp:registry=${url}\n`,
      ".pip/pip.conf": `[global]\nindex-url = ${url}\nextra-index-url =\n  ${url}\n`,
    });
    expect(JSON.stringify(found)).not.toMatch(/decoy/i);
    expect(found.withheld).toContain("a.example");
  };
  fc.assert(fc.property(marks, marks, holds), RUNS);
});

test.each(["https://a.example/DECOY0123456789abc/acme/npm/", "https://a.example/simple?token=DECOY"])(
  "a token in the path or the query stays outside until its registry is allowed: %s",
  (url) => {
    const files = { ".npmrc": `registry=${url}\n${url.slice("https:".length)}:always-auth=true\n` };
    expect(JSON.stringify(copied(files))).not.toMatch("DECOY");
    expect(copied(files).withheld).toEqual(["a.example"]);
    expect(copied(files, ["a.example"]).files[".npmrc"]).toContain(`registry=${url}`);
  },
);
