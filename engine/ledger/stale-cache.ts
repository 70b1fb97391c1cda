import { Exit, Failure } from "../failure.ts";

/** Something under `Runtime/` does not match the ledger. The snapshot is dropped, so trying again rebuilds it. */
export class StaleCache extends Failure {
  constructor() {
    super(
      Exit.unanswered,
      "stale-cache",
      "The team's snapshot was damaged, and has been dropped.",
      "Run the command again.",
    );
  }
}
