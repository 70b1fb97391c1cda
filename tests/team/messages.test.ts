import fc from "fast-check";
import { expect, test } from "vitest";
import { inboxView } from "../../engine/project/markdown/talk.ts";
import { decideEscalation, everyoneElse, recipientsOf } from "../../engine/team/messages/address.ts";
import { decideRead, decideSend, receivedBy, unreadOf } from "../../engine/team/messages/inbox.ts";
import { mail, ONE, TWO, teamWith } from "./moves.ts";

const send = (team, text, dueAt = undefined) => team.act("ceo", (turn) => decideSend(turn, [ONE], text, dueAt));
const ack = (team, lane = ONE, limit = undefined) =>
  team.act(lane, (turn) => decideRead(turn, lane, limit)).messages.map(({ text }) => text);

test("a role stands for its instances but the sender, and a misspelt name for nobody", () => {
  const team = teamWith();
  expect(recipientsOf(team.turn(), "Developer")).toEqual([ONE, TWO]);
  expect(recipientsOf(team.turn(ONE), "developer")).toEqual([TWO]);
  expect(recipientsOf(team.turn(ONE), ONE)).toEqual([ONE]);
  expect(everyoneElse(team.turn())).not.toContain("ceo");
  const refusals = ["develper", "developer-9", "cfo"].map((name) =>
    team.refusal("ceo", (turn) => recipientsOf(turn, name)),
  );
  expect(refusals).toEqual(["unknown-name", "not-on-roster", "not-on-roster"]);
});

test("only its owner marks an inbox as read, and one reader leaves a message unread for the others", () => {
  const team = teamWith();
  team.act("ceo", (turn) => decideSend(turn, [ONE, TWO], "Hello"));
  expect(team.refusal(TWO, (turn) => decideRead(turn, ONE))).toBe("not-your-inbox");
  expect(ack(team)).toEqual(["Hello"]);
  expect([mail(team, ONE), mail(team, TWO)]).toEqual([[], ["Hello"]]);
  expect(receivedBy(team.state, ONE, team.now)).toMatchObject([{ from: "ceo", text: "Hello" }]);
});

test("a page of long messages is short, and cuts none of them", () => {
  const team = teamWith();
  for (const letter of "abc") send(team, letter.repeat(20_000));
  expect(ack(team)).toEqual(["a".repeat(20_000)]);
  expect(unreadOf(team.state, ONE, team.now).total).toBe(2);
});

test("with 10,000 unread, a page and the view read a few pages of history, and the view stays small", () => {
  const team = teamWith();
  for (let at = 1; at <= 10_000; at++) send(team, `Message ${at}`);
  const read = [];
  const state = { ...team.state, past: (subject) => read.push(subject) && team.state.past(subject) };
  expect(unreadOf(state, ONE, team.now)).toMatchObject({ total: 10_000, messages: { length: 50 } });
  const view = inboxView(ONE);
  const text = view.render({ state });
  expect(text).toContain("Message 10000");
  expect(text.length).toBeLessThan(1000);
  expect(read.length).toBeLessThan(8);
});

test("every message is shown by exactly one ack, never early, and then leaves the state", () => {
  const sending = fc.array(fc.record({ to: fc.subarray([ONE, TWO], { minLength: 1 }), delay: fc.nat(3) }), {
    maxLength: 3,
  });
  const reading = fc.record({ lane: fc.constantFrom(ONE, TWO), limit: fc.nat(3) });
  const property = fc.property(fc.array(fc.oneof(sending, reading), { maxLength: 60, size: "max" }), (steps) => {
    const team = teamWith();
    const owed = { [ONE]: new Map(), [TWO]: new Map() };
    let sent = 0;
    const read = ({ lane, limit }) => {
      for (const text of ack(team, lane, limit)) {
        expect(owed[lane].get(text)).toBeLessThanOrEqual(team.now);
        owed[lane].delete(text);
      }
      const due = [...owed[lane].values()].filter((at) => at <= team.now);
      expect(unreadOf(team.state, lane, team.now).total).toBe(due.length);
    };
    const oneOfRecord = (turn, { to, delay }) => {
      const [text, dueAt] = [`m${++sent}`, team.now + delay * 1000];
      for (const lane of to) owed[lane].set(text, dueAt);
      return decideSend(turn, to, text, delay ? dueAt : undefined);
    };
    for (const step of steps) {
      team.now += 500;
      if (Array.isArray(step)) team.act("ceo", (turn) => step.flatMap((each) => oneOfRecord(turn, each)));
      else read(step);
    }
    team.now += 3000;
    for (const lane of [ONE, TWO]) read({ lane, limit: 0 });
    expect(owed[ONE].size + owed[TWO].size).toBe(0);
    expect(Object.values(team.state.messages.inboxes).flatMap(Object.values).flat()).toEqual([]);
  });
  fc.assert(property, { seed: 7, numRuns: 60 });
});

test("an escalation goes one step up the sender's own line", () => {
  const escalate = (team, by) => team.act(by, (turn) => decideEscalation(turn, "Help")).to;
  const full = teamWith([], { agents: "developer,cto" });
  expect([escalate(full, ONE), escalate(full, "cto"), escalate(teamWith(), ONE)]).toEqual(["cto", "ceo", "ceo"]);
  expect(mail(full, "cto")).toEqual(["Escalation: Help"]);
  expect(full.refusal("ceo", (turn) => decideEscalation(turn, "Help"))).toBe("top-of-line");
});
