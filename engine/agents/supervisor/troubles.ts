import type { PeerHooks } from "./peers.ts";

/** What passes sooner is not worth calling a person for. */
const PATIENCE_MS = 10_000;

type Kind = "database" | "fetch" | "push" | "unserved";

/** What holds up a shared team's work from outside. Each is said once as it comes, and put to the person if it lasts. */
export class Troubles {
  private readonly standing = new Map<Kind, NodeJS.Timeout>();

  constructor(private readonly hooks: Pick<PeerHooks, "say" | "tell">) {}

  has(kind: Kind): boolean {
    return this.standing.has(kind);
  }

  /** With no text, it is over. */
  note(kind: Kind, text: string | undefined): void {
    if (text === undefined) {
      clearTimeout(this.standing.get(kind));
      this.standing.delete(kind);
    } else if (!this.has(kind)) {
      this.hooks.say(text);
      this.standing.set(kind, setTimeout(() => this.hooks.tell(text), PATIENCE_MS).unref());
    }
  }
}
