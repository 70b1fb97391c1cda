import { badInput, refusal } from "../../failure.ts";
import { parseJson } from "../../system/input.ts";
import { findSecrets, maskText } from "../../system/secrets/mask.ts";
import type { Graph, Variable } from "../../team/workflows/graph.ts";
import { variablesFor } from "../../team/workflows/start.ts";
import { variables } from "./schema.ts";

export async function givenVariables(graph: Graph, json = "{}"): Promise<Variable[]> {
  const vars = variablesFor(
    graph,
    parseJson(json, variables, "--vars", `Give an object, such as --vars '{"goal":"text"}'.`),
  );
  for (const { key, command: value } of vars) {
    if ((await findSecrets(value)).length === 0) continue;
    const hint = "Put the secret in an environment variable, and list that under env.allow.";
    throw refusal(
      "secret-in-variable",
      `The variable ${key} holds a secret, and variables are stored in the ledger.`,
      hint,
    );
  }
  return vars;
}

/** Refuses an id that masking would change, or that `answer` would take for a question, dispute or criterion. */
export async function requireUsableId(id: string): Promise<void> {
  if (!/^([QD]-\d{4,9}|AC-.+)$/.test(id) && (await maskText(id)) === id) return;
  throw badInput("That --run-id would read as another kind of id, or as a secret.", "Pick another.");
}
