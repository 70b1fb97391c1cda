import { checkedText, passOrFail, tipAbout } from "../delivery/checks/text.ts";
import { lines } from "../text.ts";
import { command, f } from "./core/command.ts";
import { loadProofs } from "./criteria.ts";

command({
  name: "verify",
  summary: "Run the gates and every stale criterion and test on the base, in a checkout set up from nothing",
  access: { effect: "runs", who: "anyone", from: "box" },
  input: () => ({ timeout: f.timeout() }),
  isCheck: true,
  about: (_, session) => tipAbout({}, session),
  async run(options, session) {
    const checked = await (await loadProofs()).refreshStale(session, options);
    return { passed: checked.every(({ passed }) => passed), checked };
  },
  exit: passOrFail,
  text: ({ checked }) =>
    lines(checked.map(checkedText)) ||
    "Nothing is stale, so nothing was run. `teamwork loop` names what has never been run.",
});
