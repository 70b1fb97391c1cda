import { refusal } from "../failure.ts";
import { isSupervised } from "../project/supervision.ts";
import { sleep } from "../system/sleep.ts";
import { decideLaneSwitch } from "../team/lanes/pauses.ts";
import { findInstance } from "../team/roster/names.ts";
import { command, f } from "./core/command.ts";

export function switchCommand(name: "start" | "stop", summary: string): void {
  command({
    name,
    summary,
    access: { effect: "changes", who: "person", from: "mcp" },
    onBoard: ["agent"],
    args: ["agent"],
    input: () => ({ agent: f.name("the instance") }),
    async run({ agent: typed }, session) {
      const { team } = session;
      const agent = findInstance(session.state.roster, typed);
      await session.commit((turn) => decideLaneSwitch(turn, agent, name));
      for (let waits = 0; name === "stop" && team.state.lanes.running[agent] && isSupervised(team.paths); waits++) {
        if (waits > 300) throw refusal("still-running", `${agent} has not ended yet.`, "Run `teamwork status`.");
        await sleep(50);
        await team.refresh();
      }
      return { agent, stopped: name === "stop", supervised: isSupervised(team.paths) };
    },
    text: ({ agent, stopped, supervised }) => {
      if (stopped) return `${agent} is stopped, with its work kept. \`teamwork start ${agent}\` lets it run again.`;
      return `${agent} runs whenever it has something to do${supervised ? "." : ", once `teamwork up` has started a supervisor."}`;
    },
  });
}

switchCommand("start", "Let a stopped instance run again");
