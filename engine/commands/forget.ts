import { badInput } from "../failure.ts";
import { decideForget } from "../team/memory/rules.ts";
import { command, f } from "./core/command.ts";
import { actingAs } from "./parts/text-input.ts";
import { findScope } from "./remember.ts";

command({
  name: "forget",
  summary: "Remove an entry from every tier; the ledger keeps its records",
  access: { effect: "records", who: "anyone", from: "box" },
  args: ["agent", "key"],
  input: () => ({
    agent: f.optional(f.title("whose memory: an instance, a role or global; may be left out")),
    key: f.optional(f.title("the entry's key or id")),
  }),
  async run({ agent, key }, session) {
    const [name, owner] = key === undefined ? [agent] : [key, agent];
    if (name === undefined) throw badInput("No entry was named.", "Run `teamwork forget <id or key>`.");
    const scope = owner === undefined ? undefined : findScope(session.state.roster, owner);
    const doer = owner?.toLowerCase() === scope ? undefined : owner;
    const { events } = await actingAs(session, doer).decide((turn) => ({ events: decideForget(turn, name, scope) }));
    return { forgotten: events[0]?.memory };
  },
  text: ({ forgotten }) => `${forgotten} is forgotten.`,
});
