import { existsSync } from "node:fs";
import { join } from "node:path";
import { fileDigest, isArtifactIntact } from "../../delivery/checks/artifacts.ts";
import type { Team } from "../../project/team.ts";
import { isInside } from "../../system/git/locate.ts";
import type { AuditFault } from "../../team/audit/faults.ts";
import type { Artifact } from "../../team/checks/run.ts";
import { Subject } from "../../team/subjects.ts";
import { oneLine, shellWord } from "../../text.ts";

interface CitedArtifact extends Artifact {
  by: string;
}

/** Oldest first. */
function citedArtifacts({ state }: Team): CitedArtifact[] {
  return state.past(Subject.artifacts).flatMap(({ event }) => {
    if (event.type !== "run.recorded" && event.type !== "task.submitted") return [];
    const by = event.type === "run.recorded" ? event.run : event.task;
    return (event.artifacts ?? []).map((artifact) => ({ ...artifact, by }));
  });
}

/** Checks the engine's copies, and originals in the team tree. An original in a checkout may change with the code. */
export async function artifactFaults(team: Team): Promise<AuditFault[]> {
  const { tree } = team.paths;
  const cited = citedArtifacts(team);
  const faults: AuditFault[] = [];
  const report = ({ path, by }: CitedArtifact, changed: string, from: string): void => {
    const message = `The artifact ${oneLine(path)}, which ${by} cites, is changed or gone at ${oneLine(changed)}.`;
    faults.push({ code: "artifact-changed", subject: by, message, fix: `cp ${from} ${shellWord(changed)}` });
  };
  for (const artifact of new Map(cited.map((each) => [each.keptAt, each])).values()) {
    if (!(await isArtifactIntact(team, artifact)))
      report(artifact, join(tree, artifact.keptAt), `<the file whose SHA-256 is ${artifact.sha256}>`);
  }
  for (const artifact of new Map(cited.map((each) => [each.path, each])).values()) {
    const [original, kept] = [join(team.project.root, artifact.path), join(tree, artifact.keptAt)];
    if (original === kept || !isInside(tree, original) || !existsSync(original)) continue;
    if ((await fileDigest(original)) !== artifact.sha256) report(artifact, original, shellWord(kept));
  }
  return faults;
}
