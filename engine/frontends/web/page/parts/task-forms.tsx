import { PRIORITIES } from "../../../../team/tasks/task.ts";
import type { View } from "../../data/catalog.ts";
import { DialogForm, useForm } from "./forms.tsx";

const BLANK = { title: "", body: "", role: "developer", priority: "", deps: "" };

type TaskForm = Pick<ReturnType<typeof useForm<typeof BLANK>>, "field">;

const idsIn = (typed: string): string[] => typed.split(/[\s,]+/).filter(Boolean);

function Terms({ form, roles }: { form: TaskForm; roles: string[] }) {
  return (
    <>
      <label>
        Title
        <input {...form.field("title")} autocomplete="off" placeholder="What is to be done, in one line" />
      </label>
      <label>
        Details
        <textarea {...form.field("body")} rows={5} />
      </label>
      <div class="fields">
        <label>
          Role
          <select {...form.field("role")}>
            {roles.map((role) => (
              <option key={role}>{role}</option>
            ))}
          </select>
        </label>
        <label>
          Priority
          <select {...form.field("priority")}>
            <option value="">Default</option>
            {PRIORITIES.map((priority) => (
              <option key={priority}>{priority}</option>
            ))}
          </select>
        </label>
        <label>
          Waits for
          <input {...form.field("deps")} autocomplete="off" placeholder="T-0001" />
        </label>
      </div>
    </>
  );
}

export function AddTask({ roles, brief, onClose }: { roles: string[]; brief?: number; onClose(): void }) {
  const form = useForm(`add task ${brief ?? ""}`, BLANK);
  const { role, deps } = form.values;
  const [title, body, priority] = [form.text("title"), form.text("body"), form.text("priority")];
  const submit = () =>
    title
      ? form.send("task add", { role, title, body, priority, brief, deps: idsIn(deps) })
      : form.refuse("Give it a title first.");
  return (
    <DialogForm title="Add a task" form={form} verb="Add" onSubmit={submit} onClose={onClose}>
      <Terms form={form} roles={[...new Set([BLANK.role, ...roles])]} />
    </DialogForm>
  );
}

/** Only what was changed is sent, so that an agent's change to another field meanwhile stands. */
export function EditTask({ task, roles, onClose }: { task: View<"task">["task"]; roles: string[]; onClose(): void }) {
  const { id, title, body = "", role, priority, deps, accept = [] } = task;
  const now = {
    title,
    body,
    role: String(role),
    priority: String(priority),
    deps: deps.join(", "),
    accept: accept.join("\n"),
  };
  const form = useForm(`edit ${id}`, now);
  const typed = (field: keyof typeof now) =>
    form.values[field] === now[field] ? undefined : form.values[field].trim();
  const submit = () => {
    const [deps, accept] = [typed("deps"), typed("accept")];
    const changes = {
      ...{ title: typed("title"), body: typed("body"), role: typed("role") },
      priority: typed("priority") === "" ? "P2" : typed("priority"),
      deps: deps === undefined ? undefined : idsIn(deps),
      accept: accept?.split("\n").filter((point) => point.trim() !== ""),
    };
    if (changes.title === "") return form.refuse("A task needs a title.");
    return (
      Object.values(changes).every((each) => each === undefined) || form.send("task set", { task: id, ...changes })
    );
  };
  return (
    <DialogForm title={`Edit ${id}`} form={form} verb="Save" onSubmit={submit} onClose={onClose}>
      <Terms form={form} roles={[...new Set([role, ...roles])]} />
      <label>
        Acceptance points, one to a line
        <textarea {...form.field("accept")} rows={3} />
      </label>
      {task.owner && (
        <p class="muted">If what is asked changes, {task.owner} is told, and a submission needs a new self-check.</p>
      )}
    </DialogForm>
  );
}
