import {
  type Component,
  type Descriptor,
  entryOf,
  type Message,
  type Overrides,
  type Reference,
  type Run,
} from "./schema.ts";

interface Described {
  component: Component;
  descriptor?: Descriptor;
  /** As the reference gives it. */
  id?: string | null;
}

/** A tool's rules, or its kinds of notification, as a log refers to them. */
export class Descriptors {
  private readonly components: Component[];
  private readonly named: Map<Component, Map<unknown, Descriptor>>;
  private readonly levels = new Map<Overrides, Map<unknown, string>>();

  constructor(
    { driver, extensions }: Run["tool"],
    private readonly kind: "rules" | "notifications",
  ) {
    this.components = [driver, ...(extensions ?? [])];
    const names = (each: Descriptor) =>
      [each.id, each.guid?.toLowerCase()].flatMap((name) => (name ? [[name, each] as const] : []));
    this.named = new Map(this.components.map((each) => [each, new Map(each[kind]?.toReversed().flatMap(names))]));
  }

  find({ id, guid, index, toolComponent }: Reference): Described {
    const owner = this.componentOf(toolComponent);
    const component = owner ?? (this.components[0] as Component);
    const exact = component[this.kind]?.[index ?? -1] ?? this.named.get(component)?.get(guid?.toLowerCase());
    if (exact) return { component, descriptor: exact, id };
    // An id may go on past its rule's, as in `CA5350/md5`. Some tools name an extension's rule and not the extension.
    for (let name = id ?? ""; name; name = name.slice(0, Math.max(0, name.lastIndexOf("/")))) {
      for (const each of owner ? [owner] : this.components) {
        const descriptor = this.named.get(each)?.get(name);
        if (descriptor) return { component: each, descriptor, id };
      }
    }
    return { component, id };
  }

  /** The level of what states none. */
  levelOf({ descriptor, id }: Described, overrides: Overrides): string {
    const levels = this.levels.get(overrides) ?? this.levelsIn(overrides);
    return levels.get(descriptor ?? id) ?? descriptor?.defaultConfiguration?.level ?? "warning";
  }

  private levelsIn(overrides: Overrides): Map<unknown, string> {
    const levels = new Map<unknown, string>();
    for (const { descriptor: reference, configuration } of overrides ?? []) {
      const subject = this.find(reference).descriptor ?? reference.id;
      if (subject && configuration.level) levels.set(subject, configuration.level);
    }
    this.levels.set(overrides, levels);
    return levels;
  }

  private componentOf(reference: Reference["toolComponent"]): Component | undefined {
    const { index, guid, name } = reference ?? {};
    if (index != null && index >= 0) return this.components[index + 1];
    if (guid) return this.components.find((each) => each.guid?.toLowerCase() === guid.toLowerCase());
    return name ? this.components.find((each) => each.name === name) : undefined;
  }
}

/** A message's string, with its placeholders still in it. */
export function templateOf(message: Message, { component, descriptor }: Described): string | undefined {
  const stored =
    entryOf(descriptor?.messageStrings, message?.id) ?? entryOf(component.globalMessageStrings, message?.id);
  return (
    message?.text ??
    stored?.text ??
    message?.markdown ??
    stored?.markdown ??
    descriptor?.shortDescription?.text ??
    undefined
  );
}

/** A link to one of the result's own locations shows as its words. */
export function filled(template: string, message: Message): string {
  return template
    .replace(/\{\{|\}\}|\{(\d+)\}/g, (mark, at) => (at ? (message?.arguments?.[Number(at)] ?? mark) : mark.slice(1)))
    .replace(/(?<!\\)\[((?:[^\\[\]]|\\.){1,500})\]\(\d+\)/g, (_, words: string) => words.replace(/\\([\\[\]])/g, "$1"));
}
