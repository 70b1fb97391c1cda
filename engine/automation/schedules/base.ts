import type { Session } from "../../project/session.ts";
import type { YamlProblem } from "../../system/files/yaml.ts";
import { git, gitList } from "../../system/git/git.ts";
import type { Schedule } from "./definition.ts";

export const SCHEDULES_FOLDER = ".agents/cron";

export interface ScheduleList {
  schedules: (Schedule & { file: string })[];
  /** A broken file is named, and keeps no other from running. */
  errors: (YamlProblem & { file: string })[];
}

let cached: { key: string; list: ScheduleList } | undefined;

/** Only what the base holds counts: a schedule runs commands unattended, so it must have been landed or committed. */
export async function schedulesOnBase({ team, base }: Session): Promise<ScheduleList> {
  const { root } = team.project;
  const tip = await base.findTip();
  if (!tip) return { schedules: [], errors: [] };
  if (cached?.key !== tip.tree) cached = { key: tip.tree, list: await readSchedules(root, tip.tree) };
  return cached.list;
}

async function readSchedules(root: string, tree: string): Promise<ScheduleList> {
  const list: ScheduleList = { schedules: [], errors: [] };
  for (const entry of await gitList(root, ["ls-tree", "-z", "--full-tree", tree, "--", `${SCHEDULES_FOLDER}/`])) {
    const [, blob, file] = /^100\d+ blob (\w+)\t(.*\.ya?ml)$/s.exec(entry) ?? [];
    if (blob === undefined || file === undefined) continue;
    const { readSchedule } = await import("./definition.ts");
    // `git` drops the last line feed, which would leave half of a Windows line ending in the last value.
    const { schedule, problems } = readSchedule(`${await git(root, ["cat-file", "blob", blob])}\n`);
    const twin = list.schedules.find(({ name }) => name === schedule?.name);
    if (twin) problems.push({ line: 1, message: `the name ${twin.name} is taken by ${twin.file}` });
    else if (schedule) list.schedules.push({ ...schedule, file });
    list.errors.push(...problems.map((problem) => ({ file, ...problem })));
  }
  return list;
}
