import type { Session } from "../project/session.ts";
import { lines } from "../text.ts";
import type { Chores } from "./chores.ts";
import { liveTasks, reportCollisions } from "./collisions.ts";
import type { Person } from "./person.ts";

const SHORTEST_LOOK_MS = 1000;

/** The supervisor's duties besides dispatching and landing. Each runs as a chore, so that none holds up a lane's start. */
export class Rounds {
  private readonly session: Session;
  private readonly chores: Chores;
  private readonly person: Person;
  private nextLook = 0;

  constructor(session: Session, chores: Chores, person: Person) {
    this.session = session;
    this.chores = chores;
    this.person = person;
  }

  make(): void {
    const { chores, person } = this;
    if (this.nextDue() <= Date.now()) chores.start("collisions", () => this.lookForCollisions());
    const fresh = chores.has("notify") ? [] : person.unannounced();
    if (fresh.length > 0)
      chores.start("notify", () =>
        person.notify("question", lines(fresh.map(({ id, text, command }) => `${id}: ${text}\n${command}`))),
      );
    const question = person.nextToAsk();
    if (question) chores.start("ask", () => person.ask(question));
  }

  isBusy(): boolean {
    this.make();
    return this.chores.has("ask") || this.chores.has("notify");
  }

  nextDue(): number {
    return liveTasks(this.session).length > 1 && !this.chores.has("collisions") ? this.nextLook : Infinity;
  }

  /** In a large repository a look is slow, so it is given at most a tenth of the time. */
  private async lookForCollisions(): Promise<void> {
    const started = Date.now();
    await reportCollisions(this.session);
    this.nextLook = Date.now() + Math.max(SHORTEST_LOOK_MS, 10 * (Date.now() - started));
  }
}
