import type { ComponentChildren, TargetedEvent } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { teamId } from "../route.ts";
import { store, stored, useStored } from "../stored.ts";
import { useAction } from "./actions.tsx";
import { ProblemNotice } from "./layout.tsx";

export const draftKey = (name: string): string => `draft ${teamId()} ${name}`;

type Values = Record<string, string>;

/** A form whose typing is kept until its command has succeeded. Only what the person changed is kept. */
export function useForm<T extends Values>(name: string, defaults: T) {
  const key = draftKey(name);
  const changed = useStored<Partial<T>>(key) ?? ({} as Partial<T>);
  const action = useAction();
  const values: T = { ...defaults, ...changed };
  const set = (field: keyof T, value: string): void => {
    action.setProblem(undefined);
    store(key, { ...stored<Partial<T>>(key), [field]: value });
  };
  const clear = (): void => store(key, undefined);
  return {
    busy: action.busy,
    problem: action.problem,
    values,
    clear,
    field: (field: keyof T & string) => ({
      name: String(field),
      value: values[field],
      onInput: (event: TargetedEvent<HTMLInputElement | HTMLTextAreaElement | HTMLSelectElement>) =>
        set(field, event.currentTarget.value),
    }),
    /** What was typed, or nothing where that is blank. */
    text: (field: keyof T): string | undefined => values[field]?.trim() || undefined,
    refuse(message: string): false {
      action.setProblem({ message });
      return false;
    },
    async send(command: string, input: object): Promise<boolean> {
      const { done } = await action.run(command, input);
      if (done) clear();
      return done;
    },
  };
}

type FormState = Pick<ReturnType<typeof useForm>, "busy" | "problem" | "clear">;

export const submitting =
  (handle: () => unknown) =>
  (event: Event): void => {
    event.preventDefault();
    void handle();
  };

export function DialogForm(props: {
  title: string;
  form: FormState;
  verb: string;
  onSubmit(): boolean | Promise<boolean>;
  onClose(): void;
  children: ComponentChildren;
}) {
  const { title, form, onClose } = props;
  const dialog = useRef<HTMLDialogElement>(null);
  useLayoutEffect(() => dialog.current?.showModal(), []);
  const close = () => dialog.current?.close();
  // Escape closes it too, and keeps what was typed.
  const cancel = (): void => {
    form.clear();
    close();
  };
  return (
    <dialog ref={dialog} aria-label={title} onClose={onClose}>
      <form class="stack" noValidate onSubmit={submitting(async () => (await props.onSubmit()) && close())}>
        <h2>{title}</h2>
        {props.children}
        <ProblemNotice problem={form.problem} />
        <div class="row end">
          <button type="button" onClick={cancel}>
            Cancel
          </button>
          <button type="submit" class="primary" aria-busy={form.busy}>
            {props.verb}
          </button>
        </div>
      </form>
    </dialog>
  );
}

/** A button that opens a dialog. */
export function Opens(props: { label: string; children(onClose: () => void): ComponentChildren }) {
  const [open, setOpen] = useState(false);
  return (
    <>
      <button type="button" onClick={() => setOpen(true)}>
        {props.label}
      </button>
      {open && props.children(() => setOpen(false))}
    </>
  );
}

/** For an action that is hard to undo: it says what will happen, and asks why. */
export function WithReason(props: { verb: string; of: string; about: string; command: string; input: object }) {
  const { verb, of, command, input } = props;
  const form = useForm(`${verb} ${of}`, { reason: "" });
  const reason = form.text("reason");
  const submit = () => (reason ? form.send(command, { ...input, reason }) : form.refuse("Say why first."));
  return (
    <Opens label={verb}>
      {(onClose) => (
        <DialogForm title={`${verb} ${of}`} form={form} verb={`${verb} it`} onSubmit={submit} onClose={onClose}>
          <p class="muted">{props.about}</p>
          <label>
            Why
            <input {...form.field("reason")} autocomplete="off" />
          </label>
        </DialogForm>
      )}
    </Opens>
  );
}
