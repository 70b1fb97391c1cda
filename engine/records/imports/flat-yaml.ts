interface Flat {
  fields: Record<string, string | string[]>;
  /** Whether the text is simple enough that a YAML parser would give the same. */
  certain: boolean;
  /** The first field that is given again, and that line. */
  repeated?: { key: string; line: number };
}

/** One line that YAML reads as itself: no indicator first, and nothing inside that ends a scalar. */
const PLAIN = /^(?![-?:,[\]{}#&*!|>'"%@`])(?!.*(?::\s|:$|\s#))/s;
const SINGLE_QUOTED = /^'[^']*(?:''[^']*)*'$/;
const DOUBLE_QUOTED = /^"[^"\\]*"$/;
const FIELD = /^([A-Za-z][\w-]{0,63}):(?: +(.*))?$/s;

/**
 * Reads `name: value` lines and lists of scalars, every scalar as text. That is nearly all the front matter there
 * is, at a small part of a parser's cost, and it still gets the fields out of YAML that is not valid.
 */
export function readFlat(text: string): Flat {
  const flat: Flat = { fields: Object.create(null), certain: !/[^\S \n]/.test(text) };
  const scalar = (written: string): string => {
    if (SINGLE_QUOTED.test(written)) return written.slice(1, -1).replaceAll("''", "'");
    if (DOUBLE_QUOTED.test(written)) return written.slice(1, -1);
    flat.certain &&= PLAIN.test(written);
    return /^(?:~|null|Null|NULL)$/.test(written) ? "" : written;
  };
  const value = (written: string): string | string[] => {
    if (written === "[]") return [];
    if (!/^\[[^[\]]*\]$/.test(written)) return scalar(written);
    flat.certain &&= /^\[[\w.-]+(?:, ?[\w.-]+)*\]$/.test(written);
    const items = written.slice(1, -1).split(",");
    return items.map((item) => scalar(item.trim()));
  };

  let name = "";
  let opening = "";
  let firstIndent: string | undefined;
  let afterGap = false;
  for (const [at, line] of text.split("\n").entries()) {
    const field = FIELD.exec(line.trimEnd());
    const key = field?.[1];
    const written = field?.[2] ?? "";
    if (key !== undefined) {
      if (key in flat.fields) flat.repeated ??= { key, line: at + 1 };
      flat.certain &&= !flat.repeated;
      name = key;
      opening = written;
      firstIndent = undefined;
      afterGap = false;
      // Writers fold a long title under `>-`.
      flat.fields[name] = written === ">-" ? "" : value(written);
    } else if (line === "") afterGap = true;
    else {
      const rest = line.trimStart();
      const indent = line.slice(0, line.length - rest.length);
      const last = flat.fields[name];
      firstIndent ??= indent;
      flat.certain &&= name !== "" && indent === firstIndent && rest !== "" && !rest.endsWith(" ") && !afterGap;
      if (opening === "" && rest.startsWith("- ")) {
        const list = Array.isArray(last) ? last : [];
        list.push(scalar(rest.slice(2).trim()));
        flat.fields[name] = list;
      } else {
        flat.certain &&= opening === ">-" && indent !== "";
        if (typeof last === "string" && indent !== "") flat.fields[name] = last === "" ? rest : `${last} ${rest}`;
      }
    }
  }
  return flat;
}
