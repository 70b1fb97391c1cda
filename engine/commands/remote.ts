import { Exit } from "../failure.ts";
import { decidePolicy, landsOnForge } from "../team/remote/rules.ts";
import { POLICY } from "../team/remote/state.ts";
import { count, lines, table } from "../text.ts";
import { command } from "./core/command.ts";

command({
  name: "remote check",
  summary: "Read the git host's settings, compare them with the policy, record them and report drift",
  access: { effect: "changes", who: "anyone", from: "box" },
  async run(_, session) {
    const { base } = session;
    const forge = (await (await import("../delivery/remote/remote.ts")).Remote.open(session)).forge();
    const found = await forge.policy(base.name);
    const checks = POLICY.map((rule) => ({ rule, ...found[rule] }));
    await session.commit((turn) => decidePolicy(turn, forge.name, checks));
    const rules = (status: string): string[] => checks.flatMap((each) => (each.status === status ? each.rule : []));
    return {
      host: forge.name,
      base: base.name,
      checks,
      drift: rules("drift"),
      unknown: rules("unknown"),
      landsOnForge: landsOnForge(session.turn()),
    };
  },
  exit: ({ drift, unknown }) => (drift.length > 0 ? Exit.no : unknown.length > 0 ? Exit.unanswered : Exit.yes),
  text: ({ host, base, checks, drift, unknown, landsOnForge: viaForge }) =>
    lines(
      drift.length > 0
        ? `${host} drifts from the policy for ${base} in ${count(drift.length, "rule")}.`
        : unknown.length > 0
          ? `unreadable: ${count(unknown.length, "rule")} of the policy for ${base} could not be read on ${host}.`
          : `${host} meets the policy for ${base}.`,
      table(checks.map(({ rule, status, advice = "" }) => ["", status, rule, advice])),
      viaForge && `Work lands through ${host}'s squash merge.`,
    ),
});
