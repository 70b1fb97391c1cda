import fc from "fast-check";
import { expect, test } from "vitest";
import { readEvent } from "../../../engine/frontends/hooks/event.ts";

test("any JSON gives an event of the promised shape, or none", () => {
  const odd = fc.jsonValue({ maxDepth: 1 });
  const or = (...words) => fc.oneof(fc.constantFrom(...words), odd);
  const input = fc.dictionary(
    fc.constantFrom("command", "file_path", "agent", "by", "peek"),
    or("ceo", "a; b", "*** Add File: a\n*** Move to: b"),
  );
  const event = fc.record({
    hook_event_name: or("PreToolUse", "AfterTool", "Stop", "Notification", "constructor"),
    tool_name: or("Bash", "Edit", "apply_patch", "mcp__teamwork__load"),
    tool_input: fc.oneof(input, odd),
    session_id: odd,
  });
  const holds = (given) => {
    const { kind = "none", session = "", command = "", files = [] } = readEvent(JSON.stringify(given)) ?? {};
    for (const text of [kind, session, command, ...files]) expect(text).toBeTypeOf("string");
    if (given?.tool_name !== "Bash") expect(command).toMatch(/^(teamwork load [\w-]*)?$/);
  };
  fc.assert(fc.property(fc.oneof(event, odd), holds), { seed: 2, numRuns: 1000 });
});
