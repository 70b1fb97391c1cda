/** Remembers the values that were last asked for, up to a number of them. */
export class Recent<T> {
  private readonly values = new Map<string, T>();

  constructor(private readonly most: number) {}

  peek(key: string): T | undefined {
    return this.values.get(key);
  }

  /** A promise that is rejected is not remembered. */
  get(key: string, make: () => T): T {
    const value = this.values.get(key) ?? make();
    if (value instanceof Promise) value.catch(() => this.forget(key));
    return this.set(key, value);
  }

  set(key: string, value: T): T {
    this.values.delete(key);
    this.values.set(key, value);
    if (this.values.size > this.most) this.values.delete(this.values.keys().next().value ?? "");
    return value;
  }

  forget(key: string): void {
    this.values.delete(key);
  }
}
