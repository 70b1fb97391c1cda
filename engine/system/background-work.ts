/** Work that goes on beside a loop, at most one piece under each name. */
export class BackgroundWork {
  private readonly running = new Map<string, Promise<void>>();

  constructor(private readonly onEnd: (error?: unknown) => void) {}

  get size(): number {
    return this.running.size;
  }

  has(name: string): boolean {
    return this.running.has(name);
  }

  start(name: string, work: () => Promise<unknown>): void {
    if (this.has(name)) return;
    const end = (error?: unknown): void => {
      this.running.delete(name);
      this.onEnd(error);
    };
    const ended = work().then(() => end(), end);
    this.running.set(name, ended);
  }

  settled(): Promise<unknown> {
    return Promise.all(this.running.values());
  }
}
