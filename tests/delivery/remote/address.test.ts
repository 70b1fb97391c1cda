import fc from "fast-check";
import { expect, test } from "vitest";
import { addressOf } from "../../../engine/delivery/remote/forge/address.ts";
import { withoutCredentials } from "../../../engine/system/secrets/mask.ts";
import { withDefaults } from "../../../engine/team/settings.ts";

const TOKENS = {
  GITHUB_TOKEN: "hub",
  GH_ENTERPRISE_TOKEN: "enterprise",
  GITLAB_TOKEN: "lab",
  GITEA_TOKEN: "tea",
  FORGEJO_TOKEN: "forge",
};
const address = (url, Remote = {}, env = {}) =>
  addressOf(url, withDefaults({ Base: "main", Remote }).Remote, { ...TOKENS, ...env });

test.each([
  ["git@github.com:acme/shop.git", {}, {}, "https://api.github.com", "acme/shop", "hub"],
  ["https://me:pass@github.com/acme/shop/", {}, {}, "https://api.github.com", "acme/shop", "hub"],
  ["ssh://git@ssh.github.com:443/acme/shop.git", {}, {}, "https://api.github.com", "acme/shop", "hub"],
  [
    "git@work:acme/shop",
    { Host: "github", Api: "https://api.github.com/" },
    {},
    "https://api.github.com",
    "acme/shop",
    "hub",
  ],
  [
    "git@hub.example:acme/shop",
    {},
    { GH_HOST: "hub.example" },
    "https://hub.example/api/v3",
    "acme/shop",
    "enterprise",
  ],
  ["git@gitlab.com:a/b/shop.git", {}, {}, "https://gitlab.com/api/v4", "a/b/shop", "lab"],
  [
    "https://lab.example/git/a/b/shop",
    { Api: "https://lab.example/git/api/v4" },
    { GITLAB_HOST: "https://lab.example" },
    "https://lab.example/git/api/v4",
    "a/b/shop",
    "lab",
  ],
  ["https://codeberg.org/acme/shop.git", {}, {}, "https://codeberg.org/api/v1", "acme/shop", "forge"],
  [
    "https://tea.example:3000/git/acme/shop.git",
    {},
    { GITEA_HOST: "tea.example:3000" },
    "https://tea.example:3000/git/api/v1",
    "acme/shop",
    "tea",
  ],
])("%s leads to its API and its own token", (url, remote, env, api, repository, token) => {
  expect(address(url, remote, env)).toMatchObject({ api, repository, token });
});

test.each([
  ["https://github.com.example/acme/shop", { Host: "github" }, {}],
  ["https://github.com/acme/shop", { Api: "https://other.example" }, {}],
  ["https://github.com/acme/shop", {}, { GITHUB_SERVER_URL: "https://hub.example" }],
  ["https://gitlab.com/acme/shop", {}, { GITLAB_HOST: "lab.example" }],
  ["https://lab.example:8443/acme/shop", { Host: "gitlab" }, { GITLAB_HOST: "lab.example" }],
  ["https://tea.example/acme/shop", { Host: "forgejo" }, {}],
])("%s with %j and %j gets no other host's token", (url, remote, env) => {
  const { token, tokenAdvice } = address(url, remote, env);
  expect([token, tokenAdvice]).toEqual([undefined, expect.stringMatching(/^Set /)]);
});

test("a host that is unknown, unnamed or unencrypted is refused without its password", () => {
  expect(() => address(["https://me", "hunter2@bitbucket.org/acme/shop"].join(":"))).toThrow(
    "origin is at https://bitbucket.org/acme/shop, which",
  );
  expect(() => address("/srv/shop.git", { Host: "gitea" })).toThrow("does not say where its API is");
  expect(() => address("http://tea.example/acme/shop", { Host: "gitea" })).toThrow("is not encrypted");
});

test("whatever the user name and password, none of them is shown", () => {
  const word = fc.stringMatching(/^X[\w%:@!$.~-]{0,30}$/);
  const property = fc.property(word, word, (user, password) => {
    expect(withoutCredentials(`fatal: 'https://${user}:${password}@host.example/a.git/'`)).toBe(
      "fatal: 'https://host.example/a.git/'",
    );
  });
  fc.assert(property, { seed: 8 });
});

const LOGINS = {
  token: (kind, host) => ({ "github github.com": "from-gh", "gitlab git.corp": "from-glab" })[`${kind} ${host}`],
  sshHost: (alias) => ({ "github-work": "github.com" })[alias],
};

test.each([
  ["git@github-work:acme/shop", {}, "https://api.github.com", "acme/shop", "from-gh"],
  ["git@git.corp:a/b/shop", {}, "https://git.corp/api/v4", "a/b/shop", "from-glab"],
  ["git@github.com:acme/shop", { ...TOKENS, GH_HOST: "github.com" }, "https://api.github.com", "acme/shop", "hub"],
  ["https://acme.ghe.com/acme/shop", TOKENS, "https://api.acme.ghe.com", "acme/shop", "hub"],
  ["git@corp:a/shop", { ...TOKENS, GITLAB_HOST: "corp:8443" }, "https://corp:8443/api/v4", "a/shop", "lab"],
  [
    "git@corp:a/shop",
    { ...TOKENS, GITLAB_HOST: "https://corp/gitlab/" },
    "https://corp/gitlab/api/v4",
    "a/shop",
    "lab",
  ],
  [
    "https://corp/gitlab/a/b/shop",
    { ...TOKENS, GITLAB_HOST: "https://corp/gitlab" },
    "https://corp/gitlab/api/v4",
    "a/b/shop",
    "lab",
  ],
])("with the user's logins, %s is found (%#)", (url, env, api, repository, token) => {
  expect(addressOf(url, withDefaults({ Base: "main" }).Remote, env, LOGINS)).toMatchObject({ api, repository, token });
});
