import { COMMIT_TYPES } from "../../team/commits/style.ts";
import { f } from "../core/command.ts";

export function subjectFields() {
  return {
    type: f.optional(f.choice(COMMIT_TYPES, "the commit's kind of change (default feat, or fix for a bug)")),
    deliverable: f.optional(f.title("what the commit does, for its subject (default: the task's title)")),
    subject: f.optional(
      f.title("the whole subject, in place of one in the project's style; a self-check's is the landing's too"),
    ),
  };
}
