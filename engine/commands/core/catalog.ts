import type { Command } from "./command.ts";

export interface Noun {
  summary: string;
  /** Each noun's code loads only when it is used. A module may declare the commands of several nouns. */
  load(): Promise<{ commands: Command[] }>;
}

const setup = () => import("../setup.ts");
const roster = () => import("../roster.ts");
const criteria = () => import("../criteria.ts");
const overview = () => import("../overview.ts");
const branch = () => import("../branch.ts");
const pulse = () => import("../pulse.ts");
const memory = () => import("../memory.ts");
const messages = () => import("../messages.ts");
const person = () => import("../person.ts");
const control = () => import("../control.ts");
const install = () => import("../install.ts");
const runs = () => import("../runs.ts");
const records = () => import("../records.ts");

/** Every first word of a command, grouped as help shows them. */
export const CATALOG: Record<string, Record<string, Noun>> = {
  "Run a team": {
    run: { summary: "Take a brief to STOP with real agents, unattended", load: () => import("../run.ts") },
    up: { summary: "Start the supervisor in the background", load: () => import("../run.ts") },
    down: { summary: "Stop the supervisor and its lanes", load: control },
    start: { summary: "Let a stopped instance run again", load: control },
    stop: { summary: "End an instance's run and start no more", load: control },
    status: { summary: "Show what each lane is doing", load: control },
    logs: { summary: "Show what a lane said and ran", load: control },
    ui: { summary: "Serve a live board to the browser", load: () => import("../../frontends/commands/ui.ts") },
    usage: { summary: "Show runs, time, tokens and cost", load: () => import("../usage.ts") },
    packet: { summary: "Print what a lane is given to work from", load: () => import("../packet.ts") },
  },
  "Set up": {
    demo: {
      summary: "Watch a scripted team take a small project from a brief to STOP",
      load: () => import("../../frontends/commands/demo.ts"),
    },
    init: { summary: "Create the team, or add instances to it", load: setup },
    repo: { summary: "Commit the team's own files", load: setup },
    roster: { summary: "Add, retire and list instances", load: roster },
    map: { summary: "Show the layout and who reports to whom", load: roster },
    whoami: { summary: "Show who a command would act as", load: roster },
    gates: { summary: "Keep and run the commands that every landing must pass", load: () => import("../gates.ts") },
  },
  Plan: {
    brief: { summary: "Record what the user asked for", load: criteria },
    criteria: { summary: "Say what must be true, and prove it", load: criteria },
    tests: { summary: "Require, register and run tests by layer and area", load: () => import("../tests.ts") },
    task: { summary: "Add, claim, change and list tasks", load: () => import("../task.ts") },
    board: { summary: "Show open work by status", load: overview },
    graph: { summary: "Show how open tasks depend on each other", load: overview },
  },
  Deliver: {
    branch: { summary: "Give a task a branch and worktree, and keep it current", load: branch },
    commit: { summary: "Write a conventional commit in a task's worktree", load: branch },
    selfcheck: { summary: "Run a task's checks, pin its commit and submit it", load: () => import("../selfcheck.ts") },
    review: { summary: "Claim, read and rule on submitted work; a pass lands it", load: () => import("../review.ts") },
    pr: { summary: "List pull-request records and land approved ones", load: () => import("../pr.ts") },
  },
  Steer: {
    loop: { summary: "Say STOP, or CONTINUE or WAIT with every reason and its fix", load: () => import("../loop.ts") },
    verify: { summary: "Run stale criteria and tests again", load: criteria },
    pulse: { summary: "Give ready work to idle lanes", load: pulse },
    parallel: { summary: "Compare free slots with ready work", load: pulse },
    slot: { summary: "Take, renew and list leases under a provider's cap", load: pulse },
    override: { summary: "List and clear uses of --force", load: () => import("../override.ts") },
  },
  Remember: {
    load: { summary: "Print all that an agent with an empty context needs", load: () => import("../load.ts") },
    remember: { summary: "Add to a role's memory", load: memory },
    global: { summary: "Add to the whole team's memory", load: memory },
    recall: { summary: "Search every tier of memory", load: memory },
    forget: { summary: "Remove a memory entry", load: memory },
    handoff: { summary: "Save and read an instance's resume note", load: () => import("../load.ts") },
    log: { summary: "Add to an instance's work log", load: () => import("../load.ts") },
    sync: { summary: "Take in hand edits to the Markdown views", load: () => import("../sync.ts") },
  },
  Talk: {
    send: { summary: "Send a message to an instance, a role or everyone", load: messages },
    inbox: { summary: "Show unread messages", load: messages },
    ask: { summary: "Put a question to the person", load: person },
    escalate: { summary: "Raise something with your manager", load: person },
    answer: { summary: "Record the person's answer", load: person },
    redline: { summary: "Stop a lane at an unsafe, illegal or irreversible step", load: person },
    dispute: { summary: "Disagree on evidence, and get a ruling", load: () => import("../dispute.ts") },
    decision: { summary: "Record and list decisions and rulings", load: () => import("../decision.ts") },
  },
  "Models and reuse": {
    model: { summary: "Choose a model for each role and instance", load: () => import("../model.ts") },
    imaging: { summary: "Say which image generator is configured", load: () => import("../imaging.ts") },
    skill: { summary: "Turn repeated work into team skills", load: () => import("../skill.ts") },
  },
  "Agent hosts": {
    install: { summary: "Set up the skill, hooks and MCP entry in a host", load: install },
    uninstall: { summary: "Remove what install set up", load: install },
    refresh: { summary: "Bring an installed copy up to date", load: install },
    "agents-md": { summary: "Write the team's block in AGENTS.md", load: () => import("../agents-md.ts") },
    hook: { summary: "Answer an agent host's hook", load: () => import("../../frontends/commands/hook.ts") },
    statusline: {
      summary: "Print lanes, queue and verdict in one line",
      load: () => import("../../frontends/commands/hook.ts"),
    },
    mcp: { summary: "Serve the commands over MCP", load: () => import("../../frontends/commands/mcp.ts") },
    completions: { summary: "Print shell completions", load: () => import("../../frontends/commands/completions.ts") },
  },
  Workflows: {
    workflow: { summary: "Validate, run and resume workflows", load: () => import("../workflow.ts") },
    runs: { summary: "List workflow and lane runs", load: runs },
    watch: { summary: "Add someone else's run to your list", load: runs },
    unwatch: { summary: "Take a run off your list", load: runs },
    cron: { summary: "List, run, enable and disable schedules", load: () => import("../cron.ts") },
  },
  "In and out": {
    import: { summary: "Bring in a beads, Backlog.md or Task Master backlog", load: () => import("../import.ts") },
    ship: { summary: "Push a base that has passed, and prove it", load: () => import("../ship.ts") },
    ci: { summary: "Record the git host's CI result", load: () => import("../ship.ts") },
    remote: { summary: "Compare the git host's settings with the policy", load: () => import("../remote.ts") },
    scan: { summary: "Run the secret scan and the configured scanners", load: () => import("../scan.ts") },
    "code-scanning": { summary: "Read the git host's open alerts", load: () => import("../scan.ts") },
    dev: { summary: "Run the project from a task or the base", load: () => import("../dev.ts") },
  },
  Records: {
    store: { summary: "Move the ledger between files and PostgreSQL", load: () => import("../store.ts") },
    join: { summary: "Attach this clone to a team on PostgreSQL", load: () => import("../store.ts") },
    audit: { summary: "Look for faults in the team and its records", load: () => import("../audit.ts") },
    links: { summary: "Check the links in the project's Markdown", load: () => import("../links.ts") },
    stats: { summary: "Show lead time, review wait, rework and lane use", load: () => import("../stats.ts") },
    clean: { summary: "Remove your scratch files and finished worktrees", load: () => import("../clean.ts") },
    doctor: { summary: "Check the machine and the team", load: () => import("../doctor.ts") },
    ledger: { summary: "Show, verify, export and restore the ledger", load: () => import("../ledger.ts") },
    trace: { summary: "Show everything recorded about one id", load: records },
    archive: { summary: "List closed tasks and how each was proved", load: records },
  },
};

export const NOUNS: Map<string, Noun> = new Map(Object.values(CATALOG).flatMap((group) => Object.entries(group)));

export async function commandsOf(noun: string): Promise<Command[]> {
  const { commands = [] } = (await NOUNS.get(noun)?.load()) ?? {};
  return commands.filter(({ name }) => name.split(" ")[0] === noun);
}

export async function allCommands(): Promise<Command[]> {
  return (await Promise.all([...NOUNS.keys()].map(commandsOf))).flat();
}
