import { expect, test } from "vitest";
import { secretsOf } from "../../../engine/agents/hosts/login-secrets.ts";

const made = (name) => `made-up-${name}-0123456789`;

test("finds a host's keys wherever it is given them, and nothing that any conversation holds", () => {
  const env = {
    ANTHROPIC_API_KEY: made("variable"),
    ANTHROPIC_MODEL: "claude-sonnet-5-6-20270101",
    OPENCODE_CONFIG_CONTENT: JSON.stringify({ options: { apiKey: made("nested") } }),
  };
  const files = {
    "config.toml": `env_key = "SOME_PROVIDER_API_KEY"\nexperimental_bearer_token = "${made("toml")}"`,
    "AGENTS.md": `token: ${made("example")}`,
  };
  const read = () => JSON.stringify({ accessToken: made("access"), refresh: made("refresh"), account_id: made("id") });

  const found = secretsOf({ needs: { env, files }, login: { store: { read } } }, { Key: `${made("helper")}\n` });

  expect(found).toEqual(["variable", "nested", "toml", "helper", "access", "refresh"].map(made));
});
