import { count } from "../../../../text.ts";
import { store, stored, useStored } from "../stored.ts";
import { draftKey, submitting, useForm } from "./forms.tsx";
import { ProblemNotice } from "./layout.tsx";

/** A task or a whole brief, as `review` takes it. */
export type Reviewed = { task: string } | { brief: number };

/** A line of one commit, on the side that has it. */
export interface Place {
  commit: string;
  path: string;
  line: number;
  isRemoved: boolean;
}

interface Comment extends Place {
  code: string;
  text: string;
}

export const nameOf = (of: Reviewed): string => ("task" in of ? of.task : `brief ${of.brief}`);

export const placeKey = ({ commit, path, line, isRemoved }: Place): string =>
  JSON.stringify([commit, path, line, isRemoved]);

/** The comments that have been typed and not sent. */
export function useComments(of: Reviewed) {
  const key = draftKey(`comments ${nameOf(of)}`);
  const all = useStored<Record<string, Comment>>(key) ?? {};
  const change = (place: Place, comment?: Comment): void => {
    const { [placeKey(place)]: _, ...others } = stored<Record<string, Comment>>(key) ?? {};
    store(key, comment ? { ...stored<object>(key), [placeKey(place)]: comment } : others);
  };
  return {
    all,
    put: (comment: Comment) => change(comment, comment),
    remove: (place: Place) => change(place),
    clear: () => store(key, undefined),
  };
}

const placeText = ({ path, line, isRemoved }: Place): string =>
  `${path}:${line}${isRemoved ? " (a removed line)" : ""}`;

/** The line is quoted, since its number may have moved by the time that it is read. */
const findingOf = (comment: Comment): string =>
  `${placeText(comment)}: ${comment.text.trim()}${comment.code.trim() && `\n> ${comment.code.trim().slice(0, 200)}`}`;

export function CommentBox({ comment, of }: { comment: Comment; of: Reviewed }) {
  const { put, remove } = useComments(of);
  return (
    <div class="comment">
      <textarea
        rows={2}
        aria-label={`Comment on ${placeText(comment)}`}
        placeholder="What should change here"
        value={comment.text}
        onInput={(event) => put({ ...comment, text: event.currentTarget.value })}
      />
      <button type="button" class="small" onClick={() => remove(comment)}>
        Remove
      </button>
    </div>
  );
}

/** All that would be sent as one round: the comments on lines, and the one on the whole. */
export function useReview(of: Reviewed) {
  const { all, remove, clear } = useComments(of);
  const form = useForm(`review ${nameOf(of)}`, { whole: "" });
  const written = Object.values(all).filter(({ text }) => text.trim() !== "");
  return { form, written, remove, clear, comment: [...written.map(findingOf), form.text("whole") ?? []].flat() };
}

export function SendComments({ of, outcome }: { of: Reviewed; outcome: string }) {
  const { form, written, comment, remove, clear } = useReview(of);
  const send = async () =>
    comment.length > 0
      ? (await form.send("review", { ...of, comment })) && clear()
      : form.refuse("Write a comment first. A line's number opens one.");
  return (
    <form
      class={`tray stack ${comment.length > 0 ? "pinned" : ""}`}
      aria-label="Your review"
      onSubmit={submitting(send)}
    >
      {written.length > 0 && (
        <ul>
          {written.map((each) => (
            <li key={placeKey(each)} class="spread">
              <span class="clip">
                <code>{placeText(each)}</code> {each.text}
              </span>
              <button
                type="button"
                class="small"
                aria-label={`Remove the comment on ${placeText(each)}`}
                onClick={() => remove(each)}
              >
                ×
              </button>
            </li>
          ))}
        </ul>
      )}
      <div class="row">
        <textarea
          {...form.field("whole")}
          rows={1}
          aria-label="Comment on the whole change"
          placeholder="Comment on the whole, or click a line's number"
        />
        <button type="submit" class={comment.length > 0 ? "primary" : ""} aria-busy={form.busy}>
          Send {comment.length > 0 ? count(comment.length, "comment") : "comments"}
        </button>
      </div>
      {comment.length > 0 && <p class="muted">{outcome}</p>}
      <ProblemNotice problem={form.problem} />
    </form>
  );
}
