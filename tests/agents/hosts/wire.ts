/** What every reply claims to have used. */
export const USAGE = { input: 1000, output: 50 };

let serial = 0;
const newId = (prefix) => `${prefix}_${++serial}`;

function textOf(content) {
  if (typeof content === "string") return content;
  return (content ?? []).map((block) => block.text ?? "").join("\n");
}

const fromUser = (messages) => messages.filter(({ role }) => role === "user");

const anthropic = {
  path: /\/messages$/,
  read: ({ messages, tools }) => ({
    said: fromUser(messages).map(({ content }) => textOf(content)),
    results: fromUser(messages)
      .flatMap(({ content }) => content)
      .filter((block) => block.type === "tool_result")
      .map((block) => textOf(block.content)),
    tools: tools?.map(({ name }) => name) ?? [],
  }),
  shell: (command) => ({ tool: "Bash", input: { command } }),
  events({ say, tool, input, cached = 0 }, { model }) {
    const usage = { input_tokens: USAGE.input - cached, cache_read_input_tokens: cached, output_tokens: 1 };
    const [content_block, delta] = tool
      ? [
          { type: "tool_use", id: newId("toolu"), name: tool, input: {} },
          { type: "input_json_delta", partial_json: JSON.stringify(input) },
        ]
      : [
          { type: "text", text: "" },
          { type: "text_delta", text: say },
        ];
    const message = { id: newId("msg"), type: "message", role: "assistant", model, content: [], usage };
    return [
      { type: "message_start", message },
      { type: "content_block_start", index: 0, content_block },
      { type: "content_block_delta", index: 0, delta },
      { type: "content_block_stop", index: 0 },
      {
        type: "message_delta",
        delta: { stop_reason: tool ? "tool_use" : "end_turn" },
        usage: { output_tokens: USAGE.output },
      },
      { type: "message_stop" },
    ];
  },
};

/** Most of Codex's models call tools by writing code. */
const inCodeMode = ({ input }) => input.some(({ type }) => type === "additional_tools");

const responses = {
  path: /\/responses$/,
  read: (body) => ({
    said: fromUser(body.input).map(({ content }) => textOf(content)),
    results: body.input.filter(({ type }) => type?.endsWith("call_output")).map(({ output }) => textOf(output)),
    tools: inCodeMode(body) ? ["exec"] : (body.tools?.map(({ name, type }) => name ?? type) ?? []),
  }),
  shell(cmd, body) {
    // Otherwise Codex answers after ten seconds, with the command still running.
    const input = { cmd, yield_time_ms: 30_000 };
    if (body.tools?.some(({ name }) => name === "bash")) return chat.shell(cmd);
    if (!inCodeMode(body)) return { tool: "exec_command", input };
    return { tool: "exec", input: `text((await tools.exec_command(${JSON.stringify(input)})).output)` };
  },
  events({ say, tool, input, cached = 0 }, { model }) {
    const call =
      typeof input === "string"
        ? { type: "custom_tool_call", input }
        : { type: "function_call", arguments: JSON.stringify(input) };
    const item = tool
      ? { ...call, id: newId("item"), status: "completed", call_id: newId("call"), name: tool }
      : { type: "message", id: newId("msg"), role: "assistant", content: [{ type: "output_text", text: say }] };
    const id = newId("resp");
    const usage = {
      input_tokens: USAGE.input,
      output_tokens: USAGE.output,
      total_tokens: USAGE.input + USAGE.output,
      input_tokens_details: { cached_tokens: cached },
    };
    return [
      { type: "response.created", response: { id, created_at: 0, model } },
      { type: "response.output_item.added", output_index: 0, item },
      { type: "response.output_item.done", output_index: 0, item },
      { type: "response.completed", response: { id, usage } },
    ];
  },
};

const chat = {
  path: /\/chat\/completions$/,
  read: ({ messages, tools }) => ({
    said: fromUser(messages).map(({ content }) => textOf(content)),
    results: messages.filter(({ role }) => role === "tool").map(({ content }) => textOf(content)),
    tools: tools?.map((tool) => tool.function.name) ?? [],
  }),
  shell: (command) => ({ tool: "bash", input: { command, description: "Scripted command" } }),
  events({ say, tool, input, cached = 0 }, { model }) {
    const chunk = { id: newId("chat"), object: "chat.completion.chunk", model };
    const called = { name: tool, arguments: JSON.stringify(input) };
    const call = { index: 0, id: newId("call"), type: "function", function: called };
    const delta = { role: "assistant", ...(tool ? { tool_calls: [call] } : { content: say }) };
    const usage = {
      prompt_tokens: USAGE.input,
      completion_tokens: USAGE.output,
      prompt_tokens_details: { cached_tokens: cached },
    };
    return [
      { ...chunk, choices: [{ index: 0, delta }] },
      { ...chunk, choices: [{ index: 0, delta: {}, finish_reason: tool ? "tool_calls" : "stop" }], usage },
      "[DONE]",
    ];
  },
};

const gemini = {
  path: /:streamGenerateContent$/,
  read: ({ contents, tools = [] }) => ({
    said: fromUser(contents).map(({ parts }) => textOf(parts)),
    results: contents
      .flatMap(({ parts }) => parts)
      .flatMap(({ functionResponse: result }) => (result ? (result.response.output ?? result.response.error) : [])),
    tools: tools.flatMap(({ functionDeclarations = [] }) => functionDeclarations.map(({ name }) => name)),
  }),
  shell: (command) => ({ tool: "run_shell_command", input: { command } }),
  events: ({ say, tool, input, cached = 0 }) => [
    {
      candidates: [
        {
          content: { role: "model", parts: [tool ? { functionCall: { name: tool, args: input } } : { text: say }] },
          finishReason: "STOP",
        },
      ],
      usageMetadata: {
        promptTokenCount: USAGE.input,
        candidatesTokenCount: USAGE.output,
        cachedContentTokenCount: cached,
      },
    },
  ],
};

/** For a Google login, the same goes in a wrapper. */
const codeAssist = {
  ...gemini,
  path: /internal:streamGenerateContent$/,
  read: ({ request }) => gemini.read(request),
  events: (step) => gemini.events(step).map((response) => ({ response })),
};

/** The ways in which hosts talk to a model, each as little of it as a host needs. */
export const FORMATS = [anthropic, responses, chat, codeAssist, gemini];
