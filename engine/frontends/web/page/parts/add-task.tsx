import type { RefObject } from "preact";
import { PRIORITIES } from "../../../../team/tasks/task.ts";
import { submitted, useAction } from "./actions.tsx";
import { ProblemNotice } from "./layout.tsx";

export function AddTask({ dialog, roles }: { dialog: RefObject<HTMLDialogElement | null>; roles: string[] }) {
  const { run, busy, problem } = useAction();
  const close = () => dialog.current?.close();
  const developerFirst = roles.toSorted((a, b) => Number(b === "developer") - Number(a === "developer"));
  return (
    <dialog ref={dialog} aria-label="Add a task">
      <form
        class="stack"
        onSubmit={async (event) => {
          const form = event.currentTarget;
          const { deps, ...fields } = submitted(event);
          if (!(await run("task add", { ...fields, deps: deps?.split(/[\s,]+/).filter(Boolean) }))) return;
          for (const field of form.querySelectorAll<HTMLInputElement>("input, textarea")) field.value = "";
          close();
        }}
      >
        <h2>Add a task</h2>
        <label>
          Title
          <input name="title" required autocomplete="off" placeholder="What is to be done, in one line" />
        </label>
        <label>
          Details
          <textarea name="body" rows={4} />
        </label>
        <div class="fields">
          <label>
            Role
            <select name="role">
              {developerFirst.map((role) => (
                <option key={role}>{role}</option>
              ))}
            </select>
          </label>
          <label>
            Priority
            <select name="priority">
              <option value="">Default</option>
              {PRIORITIES.map((priority) => (
                <option key={priority}>{priority}</option>
              ))}
            </select>
          </label>
          <label>
            Waits for
            <input name="deps" autocomplete="off" placeholder="T-0001" />
          </label>
        </div>
        <ProblemNotice problem={problem} />
        <div class="row end">
          <button type="button" onClick={close}>
            Cancel
          </button>
          <button type="submit" class="primary" aria-busy={busy}>
            Add
          </button>
        </div>
      </form>
    </dialog>
  );
}
