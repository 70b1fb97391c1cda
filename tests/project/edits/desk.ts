import { findEdits } from "../../../engine/project/edits/find.ts";
import { viewsOf } from "../../../engine/project/markdown/catalog.ts";
import { bodyOf, frame } from "../../../engine/project/markdown/frame.ts";
import { HAND } from "../../../engine/team/edits/state.ts";
import { decideRemember } from "../../../engine/team/memory/rules.ts";
import { decideAdd } from "../../../engine/team/tasks/add.ts";
import { decideChange } from "../../../engine/team/tasks/change.ts";
import { replayTask } from "../../../engine/team/tasks/lookup.ts";
import { MemoryTeam } from "../../support/memory-team.ts";

export const QUEUE = "Roles/Developer/TaskQueue.md";
export const SHORT = "Roles/Developer/ShortTermMemory.md";
export const ARCHIVE = "Roles/Developer/ArchivedMemory.md";

export class Desk extends MemoryTeam {
  get scene() {
    return { state: this.state, settings: this.settings, seq: this.seq };
  }

  view(path) {
    return viewsOf(this.state).find((view) => view.path === path);
  }

  open(path = QUEUE) {
    const body = bodyOf(this.view(path).render(this.scene));
    return Buffer.concat(frame(body, this.state.viewNotes[path] ?? [], !!this.view(path).listing)).toString();
  }

  /** Takes the file in, and gives the events recorded and the lines rejected. */
  async save(content, path = QUEUE) {
    const outcome = { events: [], rejected: [] };
    for (const { line, decide } of await findEdits(this.view(path), Buffer.from(content), this.scene)) {
      if (this.refusal(HAND, decide)) outcome.rejected.push(line.text);
      else outcome.events.push(...this.act(HAND, decide));
    }
    return outcome;
  }

  add(title, terms) {
    this.act("ceo", (turn) => decideAdd(turn, [{ role: "developer", title, ...terms }]));
  }

  change(id, changes) {
    this.act("ceo", (turn) => decideChange(turn, id, changes));
  }

  remember(text, given) {
    this.act("developer-1", (turn) => decideRemember(turn, "developer", { text, ...given }));
  }

  task(id) {
    return replayTask(this.state, id);
  }
}

export function desk() {
  const team = new Desk({ settings: { Memory: { ShortTerm: 2, LongTerm: 1 } } });
  team.add("First", { body: "One\n\n- two" });
  team.add("Second", { deps: ["T-0001"] });
  team.remember("Use pnpm\nnot npm", { key: "pm", tags: ["build"] });
  return team;
}

export const NOTHING = { events: [], rejected: [] };
