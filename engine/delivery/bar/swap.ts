import type { Revision } from "../../system/git/revisions.ts";
import { type Edit, type EntryChange, entriesChanged, revisionWithEdits, textsOf } from "../../system/git/trees.ts";
import { wholeBarOf } from "../../team/bar/compare.ts";
import { barPartsOf, hasBarPart, withBarOf } from "../../team/bar/parts.ts";
import type { Reach } from "../../team/bar/reach.ts";

/** The texts of these files on both sides, each missing where the file is. */
export async function bothTexts(
  root: string,
  changes: readonly EntryChange[],
): Promise<(change: EntryChange) => (string | undefined)[]> {
  const texts = await textsOf(
    root,
    changes.flatMap(({ before, after }) => [before?.blob ?? [], after?.blob ?? []].flat()),
  );
  return ({ before, after }) => [before, after].map((entry) => entry && texts.get(entry.blob));
}

/**
 * The code of one revision under the bar of another. `choose` can say of a file that differs, `before` in the code and
 * `after` in the bar, that it is taken whole or left alone.
 */
export async function swapBar(
  root: string,
  { code, bar }: { code: Revision; bar: Revision },
  reach: Reach,
  choose: (change: EntryChange) => "take" | "leave" | undefined,
): Promise<Revision> {
  const differing = (await entriesChanged(root, code.tree, bar.tree)).filter((change) => choose(change) !== "leave");
  const isWhole = (change: EntryChange): boolean =>
    choose(change) === "take" || wholeBarOf(change.path, reach) !== undefined;
  const partial = differing.filter((change) => !isWhole(change) && change.before && hasBarPart(change.path));
  const textsIn = await bothTexts(root, partial);
  const grafts = partial.flatMap((change): Edit[] => {
    const { path } = change;
    const [onto = "", from] = textsIn(change);
    const to = withBarOf(path, onto, from, reach.scripts);
    const [was, now] = [onto, to].map((text) => JSON.stringify([...barPartsOf(path, text, reach.scripts)]));
    return was === now ? [] : [{ path, to }];
  });
  return revisionWithEdits(root, code, [
    ...differing.filter(isWhole).map(({ path, after }) => ({ path, to: after })),
    ...grafts,
  ]);
}
