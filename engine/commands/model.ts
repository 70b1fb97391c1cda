import * as z from "zod/mini";
import { badInput, nothingToDo } from "../failure.ts";
import { HOST_VARIABLES } from "../system/process/under-host.ts";
import { gradeOf, MODEL_ID, pickModels } from "../team/models/ranking.ts";
import { decideClearModel, decideModel, findTarget, modelOf } from "../team/models/rules.ts";
import { HOSTS, type ModelChoice } from "../team/models/state.ts";
import { staffedRoles } from "../team/roster/names.ts";
import { lines, table } from "../text.ts";
import { command, f } from "./core/command.ts";
import { listCommand } from "./parts/list.ts";

const modelId = (help: string) => f.about(z.string().check(z.regex(MODEL_ID, "expected a model id")), help);
const host = (help: string) => f.optional(f.choice(HOSTS, help));

type Row = ModelChoice & { target: string };

function rowsText(rows: readonly Row[]): string {
  return lines(table(rows.map((row) => [row.target, row.model ?? "(the host's default)", row.host ?? ""])));
}

command({
  name: "model set",
  summary: "Choose the model, the host or both for a role or an instance",
  access: { effect: "changes", who: "person", from: "mcp" },
  args: ["target", "model"],
  input: () => ({
    target: f.name("a role, or one instance"),
    model: f.optional(modelId("the id, as the host takes it")),
    host: host("the program that runs it"),
    clear: f.flag("remove the choice"),
  }),
  async run({ target: typed, clear = false, ...choice }, session) {
    const target = findTarget(session.state.roster, typed);
    if (clear === Boolean(choice.model ?? choice.host)) {
      const hint = `Run \`teamwork model set ${target} <model>\`.`;
      throw badInput("Give a model, --host or both; or --clear alone.", hint);
    }
    await session.commit((turn) => (clear ? decideClearModel(turn, target) : decideModel(turn, target, choice)));
    return { target, ...modelOf(session.state, target) };
  },
  text: (row) => rowsText([row]),
});

command({
  name: "model get",
  summary: "Show the model and host that a role or an instance runs on",
  access: { effect: "reads", who: "anyone", from: "box" },
  args: ["target"],
  input: () => ({ target: f.optional(f.name("a role or an instance (default: you)")) }),
  run({ target: typed }, session) {
    const target = findTarget(session.state.roster, typed ?? session.by);
    return { target, ...modelOf(session.state, target) };
  },
  text: (row) => rowsText([row]),
});

listCommand("models", {
  name: "model list",
  summary: "List the model and host of every instance, and of each role that has a choice",
  access: { effect: "reads", who: "anyone", from: "box" },
  run(_, { state }) {
    const targets = new Set([...state.roster.instances.map(({ name }) => name), ...Object.keys(state.models)]);
    return { models: [...targets].sort().map((target) => ({ target, ...modelOf(state, target) })) };
  },
  text: ({ models }) => rowsText(models),
});

command({
  name: "model auto",
  summary: "Give the strongest reported model to the roles that judge, and the economy one to the rest",
  access: { effect: "changes", who: "person", from: "mcp" },
  input: () => ({
    apply: f.flag("record the plan; without it nothing changes"),
    host: host("use this host's models (default: the host that runs this command)"),
    models: f.optional(f.list(modelId(""), "the available models, in place of TEAMWORK_MODELS and the host's files")),
    strong: f.optional(modelId("the strongest model")),
    economy: f.optional(modelId("the economy model")),
  }),
  async run(input, session) {
    const { env } = session.caller;
    const { named, reportedByHost } = await import("../agents/models/reported.ts");
    const { host: given } = input;
    const running = HOSTS.find((_, at) => env[HOST_VARIABLES[at] ?? ""]);
    const listed = (input.models ?? env.TEAMWORK_MODELS?.split(/[\s,]+/) ?? []).flatMap((model) =>
      named(input.models ? "--models" : "TEAMWORK_MODELS", model, { host: given }),
    );
    const available = [
      ...named("--strong", input.strong, { grade: "strong", host: given }),
      ...named("--economy", input.economy, { grade: "economy", host: given }),
      ...(listed.length > 0 ? listed : reportedByHost(env, session.team.project.root, given ?? running)),
    ];
    const picked = pickModels(available);
    if (!picked) {
      const message = "Neither the host nor the environment reports a model, so every lane keeps what it has.";
      throw nothingToDo("no-models", message, "Run `teamwork model auto --strong <id> --economy <id>`.");
    }
    const plan = staffedRoles(session.state.roster).map((target) => {
      const grade = gradeOf(target);
      return { target, grade, model: picked[grade].model, host: picked[grade].host };
    });
    if (input.apply) await session.commit((turn) => plan.flatMap((row) => decideModel(turn, row.target, row)));
    return { ...picked, available, plan, applied: input.apply === true };
  },
  text: ({ strong, economy, plan, applied }) =>
    lines(
      `Strongest: ${strong.model} (from ${strong.source})`,
      `Economy: ${economy.model} (from ${economy.source})`,
      rowsText(plan),
      applied ? "Applied." : "Nothing was changed; add --apply to record this.",
    ),
});
