import * as z from "zod/mini";
import { fits, LIMITS, listLimit } from "../../limits.ts";
import { PRIORITIES } from "../../team/tasks/task.ts";

function about<T extends z.ZodMiniType>(schema: T, description: string): T {
  return schema.check(z.describe(description));
}

const maybe = <T extends z.ZodMiniType>(schema: T, description: string) => z.optional(about(schema, description));

/** Ranges for the letters of other scripts, since not every editor reads Unicode classes in a schema. */
export const NAME = /^(?![._-])[\w.\u00c0-\u1fff\u3040-\ud7ff-]{1,64}$/;
const NAME_EXPECTED = "expected up to 64 letters, digits, dots, hyphens and underscores";

/** YAML reads a bare 3 or true as a number or a flag, where its writer means the word. */
function word(...checks: z.core.$ZodCheck<string>[]) {
  const scalar = z.union([z.string(), z.number(), z.boolean()], "expected text");
  return z.pipe(z.pipe(scalar, z.transform(String)), z.string().check(z.regex(/^[^\0]*$/, "expected text"), ...checks));
}

export const text = word(z.regex(/\S/, "expected some text"));
export const name = z.string().check(z.regex(NAME, NAME_EXPECTED));
export const command = word(
  z.regex(/\S/, "expected a command"),
  z.refine((value) => fits(value, LIMITS.command), LIMITS.command.over),
);

const variableName = z.string().check(z.regex(/^(?!__)[A-Za-z_]\w{0,63}$/, "expected a name that a shell can read"));
const value = word(z.refine((given) => fits(given, LIMITS.command), "over the limit of 100 KiB for a value"));
export const variables = z.record(variableName, value);

const ACTIONS = listLimit("actions in one list");

const onError = z.enum(["fail", "continue"]);
const shell = z.strictObject({
  command: about(command, "Runs in the project folder. Variables arrive in its environment, as $NAME."),
  timeout: maybe(z.number().check(z.positive()), "Seconds, in place of RunTimeoutMinutes."),
});

function actionOf<K extends string, O extends z.ZodMiniType>(kind: K, options: O) {
  return z.strictObject({ kind: z.literal(kind), options, onError: z.optional(onError) });
}

const saving = (what: string) => ({ saveAs: maybe(variableName, `The variable that takes ${what}.`) });

export const action = z.discriminatedUnion(
  "kind",
  [
    z.extend(actionOf("note", z.strictObject({ message: text })), saving("the message")),
    actionOf("shell", shell),
    z.extend(
      actionOf(
        "agent",
        z.strictObject({
          role: about(text, "Whose queue the task goes in; an instance also reserves it."),
          input: about(text, "The task's body."),
          title: maybe(text, "By default, the first line of the input."),
          priority: z.optional(z.enum(PRIORITIES)),
          accept: maybe(z.array(text), "Acceptance points."),
          bug: maybe(z.boolean(), "A test must be seen to fail before the change and pass after it."),
          report: maybe(z.boolean(), "It ends in a file that is kept with it, such as a plan, and nothing lands."),
          reads: maybe(z.array(text), "The tasks whose reports it is given."),
          noReview: maybe(z.boolean(), "It closes on its self-check alone. Only in a run that the CEO starts."),
          distinct: maybe(z.boolean(), "Reserve it for an instance that has no other task of this state."),
        }),
      ),
      saving("the task's id"),
    ),
    z.extend(
      actionOf(
        "human",
        z.strictObject({
          question: text,
          choices: maybe(z.array(text).check(z.minLength(1)), "Without choices, any answer counts."),
          recommend: z.optional(text),
          reads: maybe(z.array(text), "The tasks whose reports are shown with the question."),
          personOnly: maybe(z.boolean(), "An answer that the CEO relays does not count."),
        }),
      ),
      {
        ...saving("the answer"),
        saveReasonAs: maybe(variableName, "The variable that takes what follows the choice, as in `revise: why`."),
      },
    ),
    actionOf(
      "ship",
      z.optional(z.strictObject({ ifRemote: maybe(z.boolean(), "Succeed where the project has no remote.") })),
    ),
    actionOf(
      "gates",
      z.optional(
        z.strictObject({
          names: maybe(z.array(text).check(z.minLength(1)), "Only these gates."),
          against: maybe(z.enum(["folder", "base"]), "The project folder as it stands (the default), or the base."),
        }),
      ),
    ),
    z.extend(actionOf("workflow", z.strictObject({ name, vars: z.optional(variables) })), saving("the child run's id")),
  ],
  "expected one of note, shell, agent, human, gates, ship, workflow",
);

const plainGuard = z.enum(["always", "action-ok"]);

export const guard = z.union([
  z.pipe(
    plainGuard,
    z.transform((kind) => ({ kind })),
  ),
  z.discriminatedUnion(
    "kind",
    [
      z.strictObject({ kind: plainGuard }),
      z.strictObject({ kind: z.literal("shell"), options: shell }),
      z.strictObject({ kind: z.literal("choice"), options: z.strictObject({ choice: text }) }),
    ],
    "expected one of always, action-ok, shell, choice",
  ),
]);

z.globalRegistry.add(action, { id: "action" });
z.globalRegistry.add(guard, { id: "guard" });

const actions = z.optional(z.array(action).check(z.maxLength(ACTIONS.most, ACTIONS.over)));
const names = z.array(name);
const description = z.optional(z.string());
const trigger = maybe(text, "Its name. Where several ways out of one state have no guard, the person picks one by it.");

const shared = {
  $schema: z.optional(z.string()),
  name,
  description,
  vars: maybe(z.record(variableName, z.nullable(value)), "Defaults for --vars. One with no value must be given."),
  env: z.optional(z.strictObject({ allow: about(z.array(variableName), "The environment that may be read.") })),
  iterationBound: maybe(z.int().check(z.minimum(1)), "The most times that any one state is entered."),
  defaultOnError: z.optional(onError),
};

export const stateMachine = z.strictObject({
  ...shared,
  kind: z.optional(z.literal("state-machine", "expected state-machine or transition-flow")),
  initialState: name,
  states: z.array(z.strictObject({ id: name, description, onEnter: actions, onExit: actions })),
  transitions: z.optional(
    z.array(z.strictObject({ from: name, to: name, description, trigger, guard: z.optional(guard) })),
  ),
  terminalStates: names.check(z.minLength(1)),
  failureStates: z.optional(names),
});

export const transitionFlow = z.strictObject({
  ...shared,
  kind: z.literal("transition-flow"),
  initialNode: name,
  nodes: z.array(
    z.strictObject({
      id: name,
      description,
      type: z.optional(z.enum(["action", "gate", "parallel", "decision"])),
      action: z.optional(action),
      actions,
    }),
  ),
  edges: z.optional(
    z.array(z.strictObject({ from: name, to: name, description, trigger, condition: z.optional(guard) })),
  ),
  terminalNodes: names.check(z.minLength(1)),
  failureNodes: z.optional(names),
});

export function workflowJsonSchema(): string {
  const schema = z.toJSONSchema(z.union([stateMachine, transitionFlow]), { io: "input", target: "draft-7" });
  return `${JSON.stringify({ ...schema, title: "A teamwork workflow" }, null, 2)}\n`;
}
