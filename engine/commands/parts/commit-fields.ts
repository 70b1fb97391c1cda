import { COMMIT_TYPES } from "../../delivery/landing/message.ts";
import { f } from "../core/command.ts";

export function subjectFields() {
  return {
    type: f.optional(f.choice(COMMIT_TYPES, "the commit's kind of change (default feat, or fix for a bug)")),
    deliverable: f.optional(f.title("the commit's subject (default: the task's title)")),
  };
}
