import { type Command, DECLARED } from "../commands/core/command.ts";
import { cannotAnswer } from "../failure.ts";
import { oneLine } from "../text.ts";

/** Every first word of a command, grouped as help shows them. Each is declared in the file of its name. */
export const CATALOG: Record<string, Record<string, string>> = {
  "Run a team": {
    run: "Take a brief to STOP with real agents, unattended",
    up: "Start the supervisor in the background",
    down: "Stop the supervisor and its lanes",
    start: "Let a stopped instance run again",
    stop: "End an instance's run and start no more",
    status: "Show what each lane is doing",
    logs: "Show what a lane said and ran",
    ui: "Serve a live board to the browser",
    usage: "Show runs, time, tokens and cost",
    packet: "Print what a lane is given to work from",
  },
  "Set up": {
    demo: "Watch a scripted team take a small project from a brief to STOP",
    init: "Create the team, or add instances to it",
    repo: "Commit the team's own files",
    roster: "Add, retire and list instances",
    map: "Show the layout and who reports to whom",
    whoami: "Show who a command would act as",
    remove: "Take the team out of the project",
    gates: "Keep and run the commands that every landing must pass",
  },
  Plan: {
    brief: "Add, list, close and drop what the user asked for",
    criteria: "Say what must be true, and prove it",
    tests: "Require, register and run tests by layer and area",
    task: "Add, claim, change, list and revert tasks",
    board: "Show open work by status",
    graph: "Show how open tasks depend on each other",
  },
  Deliver: {
    branch: "Give a task a branch and worktree, and keep it current",
    commit: "Write a conventional commit in a task's worktree",
    selfcheck: "Run a task's checks, pin its commit and submit it",
    review: "Claim, read and rule on submitted work; a pass lands it",
    pr: "Open a brief's pull request; list and land those of tasks",
  },
  Steer: {
    loop: "Say STOP, or CONTINUE or WAIT with every reason and its fix",
    verify: "Run stale criteria and tests again",
    pulse: "Give ready work to idle lanes",
    parallel: "Compare free slots with ready work",
    slot: "Take, renew and list leases under a provider's cap",
    override: "List and clear uses of --force",
  },
  Remember: {
    load: "Print all that an agent with an empty context needs",
    remember: "Add to a role's memory",
    global: "Add to the whole team's memory",
    recall: "Search every tier of memory",
    forget: "Remove a memory entry",
    handoff: "Save and read an instance's resume note",
    log: "Add to an instance's work log",
    sync: "Take in hand edits to the Markdown views",
  },
  Talk: {
    send: "Send a message to an instance, a role or everyone",
    inbox: "Show unread messages",
    ask: "Put a question to the person",
    escalate: "Raise something with your manager",
    answer: "Record the person's answer",
    redline: "Stop a lane at an unsafe, illegal or irreversible step",
    dispute: "Disagree on evidence, and get a ruling",
    decision: "Record and list decisions and rulings",
  },
  "Models and reuse": {
    model: "Choose a model for each role and instance",
    imaging: "Say which image generator is configured",
    skill: "Turn repeated work into team skills",
  },
  "Agent hosts": {
    install: "Set up the skill, hooks and MCP entry in a host",
    uninstall: "Remove what install set up",
    refresh: "Bring an installed copy up to date",
    "agents-md": "Write the team's block in AGENTS.md",
    hook: "Answer an agent host's hook",
    statusline: "Print lanes, queue and verdict in one line",
    mcp: "Serve the commands over MCP",
    completions: "Print shell completions",
  },
  Workflows: {
    workflow: "Write, validate, run and resume workflows",
    runs: "List workflow and lane runs",
    watch: "Add someone else's run to your list, or list your watches",
    unwatch: "Take a run off your list",
    cron: "List, run, enable and disable schedules",
  },
  "In and out": {
    import: "Bring in a beads, Backlog.md or Task Master backlog",
    ship: "Push a base that has passed, and prove it",
    ci: "Record the git host's CI result",
    remote: "Compare the git host's settings with the policy",
    scan: "Run the secret scan and the configured scanners",
    "code-scanning": "Read the git host's open alerts",
    dev: "Run the project from a task or the base",
  },
  Records: {
    store: "Move the ledger between files and PostgreSQL",
    join: "Attach this clone to a team on PostgreSQL",
    audit: "Look for faults in the team and its records",
    links: "Check the links in the project's Markdown",
    stats: "Show lead time, review wait, rework and lane use",
    clean: "Remove scratch files, finished worktrees and idle checkouts",
    doctor: "Check the machine and the team",
    ledger: "Show, verify, export and restore the ledger",
    trace: "Show everything recorded about one id",
    archive: "List closed tasks and how each was proved",
  },
};

export const NOUNS: Map<string, string> = new Map(Object.values(CATALOG).flatMap((group) => Object.entries(group)));

/** These start a front end, so their files lie in `frontends/commands`. */
const OF_FRONT_ENDS = ["completions", "demo", "hook", "mcp", "ui"];

/** A noun's code loads only when it is used. */
export async function commandsOf(noun: string): Promise<Command[]> {
  if (OF_FRONT_ENDS.includes(noun)) await import(`./commands/${noun}.ts`);
  else if (NOUNS.has(noun)) await import(`../commands/${noun}.ts`);
  return DECLARED.filter(({ name }) => name.split(" ")[0] === noun);
}

export async function allCommands(): Promise<Command[]> {
  return (await Promise.all([...NOUNS.keys()].map(commandsOf))).flat();
}

export async function findCommand(name: string): Promise<Command> {
  const command = (await commandsOf(name.split(" ")[0] ?? "")).find((each) => each.name === name);
  if (command) return command;
  throw cannotAnswer("unknown-command", `There is no command "${oneLine(name, 80)}".`, "Run `teamwork help --all`.");
}
