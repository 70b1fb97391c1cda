import { existsSync, lstatSync, mkdirSync, readdirSync, rmSync, statSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, onTestFinished, test } from "vitest";
import { SharedLogin } from "../../../engine/agents/hosts/login.ts";
import { fileStore, keychainStore } from "../../../engine/agents/hosts/login-store.ts";
import { isDue, withRenewals } from "../../../engine/agents/hosts/tokens.ts";
import { Project } from "../../support/project.ts";
import { standIn } from "./lanes.ts";

const HOUR = 3_600_000;
const NOW = Date.now();

/** Each host's file after `n` renewals. The first has expired. */
const expiry = (n) => NOW + (n - 0.5) * HOUR;
const jwt = (n) => `head.${Buffer.from(JSON.stringify({ exp: Math.floor(expiry(n) / 1000) })).toString("base64url")}.x`;
const FILES = {
  claude: (n) => ({
    claudeAiOauth: { accessToken: `access-0${n}`, refreshToken: `refresh-${n}`, expiresAt: expiry(n) },
  }),
  codex: (n) => ({
    OPENAI_API_KEY: null,
    tokens: { id_token: `identity-${n}`, access_token: jwt(n), refresh_token: `refresh-${n}`, account_id: "mine" },
    last_refresh: new Date(expiry(n) - HOUR).toISOString(),
  }),
  pi: (n) => ({ anthropic: { type: "oauth", access: `access-0${n}`, refresh: `refresh-${n}`, expires: expiry(n) } }),
  gemini: (n) => ({ access_token: `access-0${n}`, refresh_token: "refresh-0", expiry_date: expiry(n) }),
};

describe.each(Object.entries(FILES))("a login of %s", (_, file) => {
  test("is due only near its end", () => {
    expect([0, 1].map((n) => isDue(file(n), NOW))).toEqual([true, false]);
    expect(isDue(file(1), expiry(1) - 60_000)).toBe(true);
  });

  test("takes a box's renewed tokens, and nothing else from it", () => {
    const merged = withRenewals({ ...file(0), mine: 1 }, file(0), { ...file(1), mine: 2, planted: true });

    expect(merged).toEqual({ ...file(1), mine: 1 });
  });

  test.each([
    ["is as it was", 1, file(1)],
    ["is empty", 1, {}],
    ["is older", 1, file(0)],
    ["is renewed, but so is the user's", 2, file(3)],
  ])("stays where the box's %s", (_, users, boxed) => {
    expect(withRenewals(file(users), file(1), boxed)).toBeUndefined();
  });
});

test.each([
  ["another account", { account_id: "theirs" }],
  ["no refresh token", { refresh_token: undefined }],
  ["an emptied token", { refresh_token: "" }],
  ["a command for a token", { refresh_token: "!echo planted" }],
  ["an object for a token", { id_token: {} }],
])("a copy with %s is no renewal", (_, changes) => {
  const { codex } = FILES;
  const boxed = { ...codex(1), tokens: { ...codex(1).tokens, ...changes } };

  expect(withRenewals(codex(0), codex(0), boxed)).toBeUndefined();
});

describe("a shared login", () => {
  const { pi } = FILES;
  const OTHER = { groq: { key: "not-for-lanes" } };

  function lend(changes = {}) {
    const project = new Project();
    const [users, logins] = [join(project.home, "auth.json"), join(project.folder, "Logins")];
    const write = (path, json) => project.write(path, JSON.stringify(json));
    write(users, { ...pi(0), ...OTHER });
    const complaints = [];
    const login = { store: { ...fileStore(users), ...changes }, part: ["anthropic"], inBox: "auth.json" };
    const start = () => new SharedLogin(login, logins, (text) => complaints.push(text));
    const shared = start();
    const enter = (name, signal = new AbortController().signal) => {
      const home = join(project.folder, name);
      mkdirSync(home);
      onTestFinished(() => shared.leave(home));
      return shared.enter(home, signal).then(() => home);
    };
    const read = (path) => JSON.parse(project.read(path));
    return {
      project,
      users,
      logins,
      shared,
      copy: shared.needs.links["auth.json"],
      start,
      enter,
      write,
      read,
      complaints,
    };
  }

  test("lends only its part, and holds other lanes until the first has renewed it", async () => {
    const { users, logins, shared, copy, enter, write, read } = lend();
    expect(read(copy)).toEqual(pi(0));
    await enter("first");
    const second = enter("second").then(() => read(users));

    await new Promise((resolve) => setTimeout(resolve, 200));
    write(copy, pi(1));

    expect(await second).toEqual({ ...pi(1), ...OTHER });
    expect(statSync(users).mode & 0o777).toBe(0o600);
    await shared.close();
    expect(readdirSync(logins)).toEqual([]);
  });

  test("takes a renewal from a host that replaced its link, and keeps the user's own link", async () => {
    const { project, users, shared, copy, enter, write, read } = lend();
    write("dotfiles.json", read(users));
    rmSync(users);
    symlinkSync(join(project.root, "dotfiles.json"), users);
    const home = await enter("first");

    write(join(home, "auth.json"), pi(1));
    shared.leave(home);

    expect([read(users), read(copy)]).toEqual([{ ...pi(1), ...OTHER }, pi(1)]);
    expect(lstatSync(users).isSymbolicLink()).toBe(true);
  });

  test("does not follow a link that a lane puts in the copy's place, and mends the copy for the next", async () => {
    const { project, users, copy, enter, write, read } = lend();
    write("decoy.json", pi(5));
    rmSync(copy);
    symlinkSync(join(project.root, "decoy.json"), copy);

    await enter("next");

    expect([read(users).anthropic, read(copy), read("decoy.json")]).toEqual([pi(0).anthropic, pi(0), pi(5)]);
  });

  test("does not mend a copy that a host is halfway through writing", async () => {
    const { project, users, copy, enter, write, read } = lend();
    project.write(copy, "");
    const { ino } = statSync(copy);

    const entering = enter("next");
    expect(statSync(copy).ino).toBe(ino);
    write(copy, pi(1));
    await entering;

    expect(read(users)).toMatchObject(pi(1));
  });

  test("follows the user's own renewal and logout", async () => {
    const { users, copy, enter, write, read } = lend();
    await enter("first");

    write(users, pi(7));
    write(copy, pi(1));
    await expect.poll(() => read(copy), { timeout: 10_000 }).toEqual(pi(7));
    expect(read(users)).toEqual(pi(7));

    rmSync(users);
    await expect.poll(() => existsSync(copy), { timeout: 10_000 }).toBe(false);
    expect(existsSync(users)).toBe(false);
  });

  test("copies back, at the next start, what a killed supervisor left", () => {
    const { users, copy, start, write, read } = lend();
    write(copy, pi(1));

    start();

    expect(read(users)).toEqual({ ...pi(1), ...OTHER });
  });

  test("keeps a renewal that the user's store does not take, and says so once", async () => {
    const full = () => {
      throw new Error("The disk is full.");
    };
    const { shared, copy, enter, write, read, complaints } = lend({ write: full });
    const home = await enter("first");

    write(copy, pi(1));
    shared.leave(home);
    await shared.close();

    expect(read(copy)).toEqual(pi(1));
    expect(complaints).toEqual([expect.stringContaining(`kept in ${copy}: The disk is full.`)]);
  });

  test("keeps a renewal while the user's store cannot be read", async () => {
    let locked = false;
    const read = () => {
      if (locked) throw new Error("It is locked.");
      return JSON.stringify(pi(0));
    };
    const lent = lend({ read });

    locked = true;
    lent.write(lent.copy, pi(1));
    await lent.shared.close();

    expect(lent.read(lent.copy)).toEqual(pi(1));
  });
});

describe("the Keychain", () => {
  /** A stand-in for `security`, whose one item is the file `item`. With the file `locked` it fails as a locked one does. */
  function keychain() {
    const project = new Project();
    standIn(
      project,
      "security",
      `cd '${project.root}'; echo "$*" >> calls
[ -e locked ] && exit 36
if [ "$1" = -i ]; then tee input | node -e 'fs.writeFileSync("item", fs.readFileSync(0, "utf8").split(/"/)[5], "hex")'
elif [ -e item ]; then cat item; echo
else exit 44; fi`,
    );
    return { project, open: () => keychainStore("Claude Code-credentials", { ...project.env, USER: "ada" }) };
  }

  test("is a store only where it has the item, and gets a login in no argument", () => {
    const { project, open } = keychain();
    expect(open()).toBeUndefined();
    project.write("item", "old");

    open().write('{"token": "new"}');

    expect(open().read()).toBe('{"token": "new"}');
    expect(project.read("input")).toMatch(/^add-generic-password -U -a "ada" -s "Claude Code-credentials" -X "\w+"\n$/);
    expect(new Set(project.read("calls").trim().split("\n"))).toEqual(
      new Set(["-i", "find-generic-password -a ada -s Claude Code-credentials -w"]),
    );
  });

  test("that is locked is not taken for a logout", () => {
    const { project, open } = keychain();
    project.write("item", "old");
    const store = open();

    project.write("locked", "");

    expect(() => store.read()).toThrow("Keychain");
    expect(() => store.write("new")).toThrow("Keychain");
    expect(open()).toBeUndefined();
  });
});
