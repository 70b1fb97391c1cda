const WILDCARD = /[*?[\]{}()]/;
const MOST_ALTERNATIVES = 64;
const MOST_PATTERNS = 2000;

/**
 * Whether two lists of globs could match the same file. Where that cannot be ruled out from the patterns alone,
 * the answer is yes: a needless wait costs less than a conflict.
 */
export function pathsOverlap(left: readonly string[], right: readonly string[]): boolean {
  const others = patternsOf(right);
  return patternsOf(left).some(({ stem, segments }) =>
    others.some(
      (other) => (stem.startsWith(other.stem) || other.stem.startsWith(stem)) && meet(segments, other.segments),
    ),
  );
}

/** `stem` is the part of a pattern before any wildcard. Comparing stems rules out most pairs quickly. */
function patternsOf(globs: readonly string[]): { stem: string; segments: string[] }[] {
  const expanded = globs.flatMap(alternatives);
  return (expanded.length > MOST_PATTERNS ? ["**"] : expanded).map(segmentsOf).map((segments) => {
    const wild = segments.findIndex((segment) => WILDCARD.test(segment));
    return { stem: segments.slice(0, wild < 0 ? undefined : wild).join("/"), segments };
  });
}

function alternatives(glob: string): string[] {
  let globs = [glob];
  for (;;) {
    const expanded = globs.flatMap((each) => {
      const [, before, choices, after] = /^(.*)\{([^{},]*,[^{}]*)\}(.*)$/.exec(each) ?? [];
      return choices?.split(",").map((choice) => `${before}${choice}${after}`) ?? each;
    });
    if (expanded.length === globs.length) return globs;
    if (expanded.length > MOST_ALTERNATIVES) return ["**"];
    globs = expanded;
  }
}

/** A plain name without an extension may be a folder, which stands for all that is under it. */
function segmentsOf(glob: string): string[] {
  const segments = glob.split("/").filter((segment) => segment !== "" && segment !== ".");
  const last = segments.at(-1) ?? "";
  return WILDCARD.test(last) || (/.\.\w+$/.test(last) && !glob.endsWith("/")) ? segments : [...segments, "**"];
}

function meet(left: string[], right: string[]): boolean {
  const seen = new Set<number>();
  const from = (i: number, j: number): boolean => {
    const position = i * (right.length + 1) + j;
    if (seen.has(position)) return false;
    seen.add(position);
    const [a, b] = [left[i], right[j]];
    if (a === "**" || b === "**") return (a !== undefined && from(i + 1, j)) || (b !== undefined && from(i, j + 1));
    if (a === undefined || b === undefined) return a === b;
    // Where one pattern ends on the very name that the other goes into, that name is a folder.
    if (a === b && !WILDCARD.test(a) && (i + 1 === left.length || j + 1 === right.length)) return true;
    return segmentsMeet(a, b) && from(i + 1, j + 1);
  };
  return from(0, 0);
}

/** Two names can be equal only if their literal beginnings agree and their literal endings agree. */
function segmentsMeet(a: string, b: string): boolean {
  const [left, right] = [literalEnds(a), literalEnds(b)];
  if (!left) return right ? a.startsWith(right.head) && a.endsWith(right.tail) : a === b;
  if (!right) return segmentsMeet(b, a);
  const heads = left.head.startsWith(right.head) || right.head.startsWith(left.head);
  return heads && (left.tail.endsWith(right.tail) || right.tail.endsWith(left.tail));
}

function literalEnds(segment: string): { head: string; tail: string } | undefined {
  const parts = segment.split(WILDCARD);
  if (parts.length === 1) return undefined;
  return { head: (parts[0] ?? "").replace(/[!+@]$/, ""), tail: parts.at(-1) ?? "" };
}
