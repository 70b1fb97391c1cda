import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { claude } from "../../../engine/agents/hosts/adapters/claude.ts";
import { codex } from "../../../engine/agents/hosts/adapters/codex.ts";
import { gemini } from "../../../engine/agents/hosts/adapters/gemini.ts";
import { opencode } from "../../../engine/agents/hosts/adapters/opencode.ts";
import { pi } from "../../../engine/agents/hosts/adapters/pi.ts";
import { describe as entryFor } from "../../../engine/agents/lanes/log.ts";
import { Progress } from "../../../engine/agents/lanes/progress.ts";

const NOW = 1_800_000_000_000;

/** An object is an event on standard output, and a string a line of standard error. */
function follow(adapter, ...output) {
  const progress = new Progress();
  for (const each of output) {
    const events = typeof each === "string" ? adapter.readDiagnostic(each) : adapter.readEvent(each, NOW);
    for (const event of events) progress.add(event, NOW);
  }
  return progress;
}

const retry = (status, ms = 500) => ({
  type: "system",
  subtype: "api_retry",
  error_status: status,
  retry_delay_ms: ms,
});
const reply = (id, usage) => ({ type: "assistant", message: { id, usage, content: [{ type: "text", text: "Hm." }] } });

describe("usage", () => {
  test("counts a repeated request once, cached tokens too, and a total never lowers it", () => {
    const usage = { input_tokens: 10, cache_read_input_tokens: 90, output_tokens: 1 };
    const replies = [reply("a", usage), reply("a", usage), reply("b", usage)];
    const result = { type: "result", total_cost_usd: 0.5, usage: { input_tokens: 100, output_tokens: 40 } };

    expect(follow(claude, ...replies).usage).toEqual({ inputTokens: 200, outputTokens: 2 });
    expect(follow(claude, ...replies, result).usage).toEqual({ inputTokens: 200, outputTokens: 40, usd: 0.5 });
  });

  test("leaves out of a total what the host carried over, unless the total cannot include it", () => {
    const totalled = (usd) => {
      const progress = new Progress({ carried: { usd: 2 } });
      progress.add({ type: "totalled", usd, inputTokens: 7 }, NOW);
      return progress.usage;
    };

    expect([2.5, 2, 1].map(totalled)).toEqual([
      { usd: 0.5, inputTokens: 7 },
      { inputTokens: 7 },
      { usd: 1, inputTokens: 7 },
    ]);
  });

  test("shows whether the provider caches, for how long, and how large the last request was", () => {
    const written = { cache_creation_input_tokens: 80, cache_creation: { ephemeral_1h_input_tokens: 80 } };
    const read = { input_tokens: 10, cache_read_input_tokens: 80 };

    expect(follow(claude, reply("a", { input_tokens: 80 })).cache).toEqual({ contextTokens: 80 });
    expect(follow(claude, reply("a", written), reply("b", read)).cache).toEqual({
      hit: true,
      forAnHour: true,
      contextTokens: 90,
    });
  });

  test("takes the cost of a model without prices as unknown", () => {
    const step = { type: "step_finish", part: { cost: 0, tokens: { input: 5, output: 2, reasoning: 3 } } };

    expect(follow(opencode, step).usage).toStrictEqual({ inputTokens: 5, outputTokens: 5 });
  });
});

describe("retries", () => {
  test("a rate limit ends the lane only when it lasts", () => {
    expect(follow(claude, retry(429), retry(429), reply("a"), retry(429)).hopeless).toBeUndefined();
    expect(follow(claude, retry(429), retry(429), retry(429)).hopeless).toMatchObject({ retryAt: NOW + 500 });
    expect(follow(claude, retry(429, 600_000)).hopeless).toMatchObject({ ending: "rate-limited" });
  });

  test("a subscription's limit gives the time at which it lifts", () => {
    const limit = (status) => ({ type: "rate_limit_event", rate_limit_info: { status, resetsAt: NOW / 1000 + 3600 } });

    expect(follow(claude, limit("allowed_warning")).hopeless).toBeUndefined();
    expect(follow(claude, limit("rejected")).hopeless).toMatchObject({ retryAt: NOW + 3_600_000 });
  });

  test("a login gets one chance to be renewed, an empty account none, and an outage eleven", () => {
    expect(follow(claude, retry(401)).hopeless).toBeUndefined();
    expect(follow(claude, retry(401), retry(401)).hopeless.ending).toBe("login-failed");
    expect(follow(claude, retry(402)).hopeless.ending).toBe("account-refused");
    expect(follow(claude, ...Array(11).fill(retry(529))).hopeless).toBeUndefined();
    expect(follow(claude, ...Array(12).fill(retry(529))).hopeless.ending).toBe("unavailable");
  });

  test("Codex's limit lifts at the end of the minute that it names", () => {
    const limit = { type: "error", message: "You've hit your usage limit. Try again at Jan 21st, 2027 3:45 PM." };

    expect(follow(codex, limit).hopeless.retryAt).toBe(new Date(2027, 0, 21, 15, 46).getTime());
  });
});

describe("endings", () => {
  const codexError = (message) => ({ type: "turn.failed", error: { message } });
  const piReply = (more) => ({ type: "message_end", message: { role: "assistant", ...more } });
  const piError = piReply({ stopReason: "error", errorMessage: "429 Slow down" });

  test.each([
    ["login-failed", claude, [{ type: "result", subtype: "success", is_error: true, result: "Not logged in" }]],
    ["failed", claude, [{ type: "result", subtype: "error_max_budget_usd", is_error: true }]],
    ["rate-limited", codex, [codexError("You've hit your usage limit.")]],
    ["login-failed", codex, [codexError("unexpected status 401 Unauthorized")]],
    ["failed", codex, [codexError("The prompt has 401 tokens too many.")]],
    ["failed", codex, [{ type: "turn.started" }]],
    ["account-refused", codex, [codexError("Quota exceeded. Check your plan and billing details.")]],
    [
      "rate-limited",
      gemini,
      [{ type: "result", error: { message: "Quota: check your plan and billing. Retry in 9s." } }],
    ],
    ["unavailable", codex, [codexError("workspace routing discovery failed")]],
    ["unavailable", codex, [codexError("stream disconnected before completion")]],
    ["failed", codex, [codexError("unexpected status 400: the stream error field is unknown")]],
    ["rate-limited", pi, [piError]],
    ["finished", pi, [piError, piReply({ stopReason: "stop" })]],
    ["login-failed", gemini, [{ type: "result", status: "error" }, 'Error when talking to Gemini API {"code":401}']],
  ])("case %#: exit 0 is read as %s", (ending, adapter, output) => {
    expect(follow(adapter, ...output).conclude(undefined, "").ending).toBe(ending);
  });
});

test("no event, however it is shaped, breaks a reader or a count", () => {
  const types = `system assistant user result rate_limit_event item.started item.completed turn.completed turn.failed
    error message_end tool_execution_start tool_execution_end tool_use tool_result step_finish text message init`;
  const key = fc.constantFrom(..."message content usage item part stats error text input input_tokens cost".split(" "));
  const body = fc.dictionary(key, fc.anything({ key, maxDepth: 3 }));
  const event = fc.tuple(body, fc.constantFrom(...types.split(/\s+/))).map(([rest, type]) => ({ ...rest, type }));

  fc.assert(
    fc.property(fc.constantFrom(claude, codex, pi, opencode, gemini), event, (adapter, json) => {
      for (const each of adapter.readEvent(json, NOW)) expect(entryFor(each) ?? "").toBeTypeOf("string");
      for (const amount of Object.values(follow(adapter, json).usage)) expect(amount).toBeGreaterThan(0);
    }),
    { seed: 1, numRuns: 1000 },
  );
});
