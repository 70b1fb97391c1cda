import { team } from "../../support/project.ts";

/** A team that is driven by hand, with the least that STOP asks for. */
export async function shop(options) {
  const project = await team({ agents: "ceo,developer,reviewer", ...options });
  await project.ok("gates", "add", "test", "--command", "test -e .git -a ! -e broken");
  await project.ok("tests", "require", "--area", "project", "--layers", "acceptance", "--reason", "It is small.");
  return Object.assign(project, { finish, reasons, proveAll });
}

/** Takes a brief of one task, which writes one file, to STOP. Gives the task. */
async function finish(name, { branch, files = { [name]: `${name}\n` } } = {}) {
  const { brief } = await this.ok("brief", "add", `Add ${name}`, ...(branch ? ["--branch", branch] : []));
  await this.ok("criteria", "add", `${name} is there`, "--owner", "developer", "--check", `test -f ${name}`);
  const task = await this.land(files);
  await this.proveAll(brief.number);
  return task;
}

async function proveAll(brief) {
  for (let round = 0; round < 4; round++) {
    const { reasons: left } = (await this.run("loop", "--json", "--brief", String(brief))).json;
    if (left.length === 0) return;
    for (const [fix, lane] of new Map(left.map((reason) => [reason.fix, reason.lane]))) {
      const words = fix
        .split(" ")
        .slice(1)
        .map((word) => (word === '"<command>"' ? "test -e .git" : word));
      await this.ok(...words, ...(words.includes("--by") ? [] : ["--by", lane]));
    }
  }
  await this.ok("loop", "--brief", String(brief));
}

async function reasons(...flags) {
  return (await this.run("loop", "--json", ...flags)).json.reasons.map(({ code, subject }) => `${code} ${subject}`);
}
