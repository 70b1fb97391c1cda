import { execFileSync } from "node:child_process";
import { createServer } from "node:https";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { useHost } from "./rig.ts";

const DOMAINS = [
  "api.anthropic.com",
  "platform.claude.com",
  "api.openai.com",
  "chatgpt.com",
  "us.chatgpt.com",
  "auth.openai.com",
  "*.googleapis.com",
];
const HOUR = 3_600_000;

const jwt = (claims) =>
  [{ alg: "none" }, claims, "made up"].map((part) => Buffer.from(JSON.stringify(part)).toString("base64url")).join(".");
const OF_ACCOUNT = { "https://api.openai.com/auth": { chatgpt_account_id: "made-up", chatgpt_plan_type: "pro" } };
/** Codex asks where its account's requests go. */
const WORKSPACE = {
  id: "made-up",
  plan_type: "pro",
  workspace_backend_origin: "https://us.chatgpt.com",
  account_routing_override: "NO_CONSTRAINT",
};
const claudeToken = (serial) => `sk-ant-oat01-made-up-${serial}`;
const chatGptToken = (serial, expires) => jwt({ ...OF_ACCOUNT, serial, exp: Math.floor(expires / 1000) });

/** For each host: its login file, what that holds beside the tokens, and the model of that subscription. */
const LOGINS = {
  claude: {
    path: ".claude/.credentials.json",
    model: "sonnet",
    token: claudeToken,
    file: ({ access, refresh, expires }) => ({
      claudeAiOauth: {
        accessToken: access,
        refreshToken: refresh,
        expiresAt: expires,
        scopes: ["user:inference", "user:profile"],
        subscriptionType: "max",
      },
      mcpOAuth: { tracker: { accessToken: "made-up-for-a-tracker" } },
    }),
  },
  codex: {
    path: ".codex/auth.json",
    model: "gpt-5.5",
    // Node 20 cannot read zstd.
    files: { ".codex/config.toml": "features.enable_request_compression = false\n" },
    token: chatGptToken,
    file: ({ access, refresh, renewed }) => ({
      auth_mode: "chatgpt",
      OPENAI_API_KEY: null,
      tokens: { id_token: jwt(OF_ACCOUNT), access_token: access, refresh_token: refresh, account_id: "made-up" },
      last_refresh: renewed,
    }),
  },
  pi: {
    path: ".pi/agent/auth.json",
    model: "anthropic/claude-sonnet-4-5",
    token: claudeToken,
    file: ({ access, refresh, expires }) => ({
      anthropic: { type: "oauth", access, refresh, expires },
      groq: { type: "api_key", key: "made-up-for-groq" },
    }),
  },
  opencode: {
    path: ".local/share/opencode/auth.json",
    model: "openai/gpt-5.5",
    token: chatGptToken,
    file: ({ access, refresh, expires }) => ({
      openai: { type: "oauth", access, refresh, expires, accountId: "made-up" },
      groq: { type: "api", key: "made-up-for-groq" },
    }),
  },
  gemini: {
    path: ".gemini/oauth_creds.json",
    model: "gemini-2.5-pro",
    files: { ".gemini/settings.json": '{"security": {"auth": {"selectedType": "oauth-personal"}}}' },
    // Google's refresh tokens last.
    lasting: true,
    token: (serial) => `ya29.made-up-${serial}`,
    file: ({ access, refresh, expires }) => ({
      access_token: access,
      refresh_token: refresh,
      token_type: "Bearer",
      expiry_date: expires,
    }),
  },
};

function certificate(folder) {
  const openssl = (name, ...more) => {
    const key = ["-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256", "-nodes", "-keyout", `${name}.key`];
    const args = ["req", "-x509", ...key, "-subj", `/CN=${name}`, "-out", `${name}.pem`, ...more];
    execFileSync("openssl", args, { cwd: folder, stdio: "pipe" });
  };
  openssl("authority");
  const names = `subjectAltName=${DOMAINS.map((domain) => `DNS:${domain}`)}`;
  const signed = ["-CA", "authority.pem", "-CAkey", "authority.key"];
  openssl("provider", ...signed, "-addext", names, "-addext", "basicConstraints=CA:FALSE");
}

/**
 * A user who is logged in to a made-up subscription, with no address configured. Their proxy is the test's, which
 * answers for the provider's own domains. A refresh token works once; `reused` counts the tries after that.
 */
export async function useSubscription(project, name, script, { expired = true } = {}) {
  const { path, model, files, lasting, token, file } = LOGINS[name];
  const login = {
    model,
    path: join(project.home, path),
    renewals: 0,
    reused: 0,
    asked: [],
    serial: 0,
    onRenewal() {},
    issue(expires = Date.now() + HOUR) {
      const serial = ++login.serial;
      const renewed = new Date(expires - HOUR).toISOString();
      login.tokens = {
        access: token(serial, expires),
        refresh: `made-up-refresh-${lasting ? 1 : serial}`,
        expires,
        renewed,
      };
      return login.tokens;
    },
    /** Writes the newest tokens in the user's file, as their own host would. */
    save: () => project.write(login.path, JSON.stringify(file(login.tokens), null, 2), { mode: 0o600 }),
    /** What the user's file should hold, given how to match a time. */
    wanted: (expires, renewed) => file({ ...login.tokens, expires, renewed }),
  };
  login.issue(Date.now() + (expired ? -HOUR : HOUR));
  login.save();

  certificate(project.folder);
  const trusted = join(project.folder, "authority.pem");
  const env = { NODE_EXTRA_CA_CERTS: trusted, SSL_CERT_FILE: trusted };
  const { server, requests } = await useHost(project, name, script, () => ({ env, files }));
  const [key, cert] = ["key", "pem"].map((kind) => project.read(join(project.folder, `provider.${kind}`)));
  const provider = createServer({ key, cert }, async (request, response) => {
    const answer = (status, body) =>
      response.writeHead(status, { "content-type": "application/json" }).end(JSON.stringify(body));
    login.asked.push(request.headers.host + request.url);
    if (request.headers.upgrade) return answer(426, {});
    if (request.url.includes("/accounts/check")) return answer(200, { accounts: [WORKSPACE] });
    if (request.url.includes("/tokeninfo")) return answer(200, { expires_in: 3600, scope: "made-up" });
    if (request.url.endsWith(":loadCodeAssist"))
      return answer(200, { currentTier: { id: "standard-tier" }, cloudaicompanionProject: "made-up" });
    if (!request.url.endsWith("/token")) return server.emit("request", request, response);
    if (!(await text(request)).includes(login.tokens.refresh)) {
      login.reused++;
      return answer(400, { error: "invalid_grant", code: "refresh_token_reused" });
    }
    login.renewals++;
    login.onRenewal();
    const { access, refresh } = login.issue();
    const scope = "user:inference user:profile";
    answer(200, { access_token: access, refresh_token: refresh, id_token: jwt(OF_ACCOUNT), expires_in: 3600, scope });
  });
  server.on("connect", (_, socket) => {
    socket.on("error", () => {}).write("HTTP/1.1 200 OK\r\n\r\n");
    provider.emit("connection", socket);
  });
  return Object.assign(login, { requests });
}
