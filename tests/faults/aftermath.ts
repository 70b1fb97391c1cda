import { createHash } from "node:crypto";
import { expect } from "vitest";

/** Asks for the long form of a test, which takes no sample. */
export const EVERY_FAULT = Boolean(process.env.EVERY_FAULT);

export const COPY = ".git/Teamwork/Teams/Shop/Ledger.jsonl";

export const linesOf = (project, path = project.tree("Ledger.jsonl")) => project.read(path).trimEnd().split("\n");

export const rewrite = (project, lines, path = project.tree("Ledger.jsonl")) =>
  project.write(path, `${lines.join("\n")}\n`);

/** Chains the lines anew, as the format says that anyone can. A sound ledger comes back as it was. */
export function rehash(lines) {
  let prev = "0".repeat(64);
  return lines.map((line, at) => {
    const { hash: _, ...record } = JSON.parse(line);
    const body = JSON.stringify({ ...record, seq: at + 1, prev }).slice(0, -1);
    prev = createHash("sha256").update(body).digest("hex");
    return `${body},"hash":"${prev}"}`;
  });
}

/** Runs the command until it says yes, doing what each no says to do. Gives the commands that were hinted. */
export async function heeding(project, words, hinted = []) {
  for (;;) {
    const { exit, json } = await project.run(...words, "--json");
    if (exit === 0) return hinted;
    const { hint } = json.error ?? json;
    const [, command] = /`teamwork ([^`]+)`/.exec(hint) ?? [];
    expect(command, JSON.stringify(json)).toBeDefined();
    expect(hinted, `The hints go in a circle: ${JSON.stringify(json)}`).not.toContain(command);
    hinted.push(command);
    await heeding(project, command.replace('"<why>"', "Accepted.").split(" "), hinted);
    // A refusal's own hint may have done its work for it.
    if (words[1] === "restore") return hinted;
  }
}
