import { printParseErrorCode, visit } from "jsonc-parser/lib/esm/main.js";
import * as z from "zod/mini";
import { cannotAnswer } from "../failure.ts";
import { fits, LIMITS } from "../limits.ts";
import { repeatedKeyIn } from "../system/files/json.ts";
import { explainIssues } from "../system/input.ts";
import { isSubjectSetting } from "../team/commits/style.ts";
import { DEPENDENCY_FOLDERS } from "../team/gates/installed.ts";
import { DOMAIN, LOWEST_PORT, READABLE_PATH } from "../team/sandbox/access.ts";
import { FORGE_KINDS, type GivenSettings } from "../team/settings.ts";

const about = <T extends z.ZodMiniType>(schema: T, description: string): z.ZodMiniOptional<T> =>
  z.optional(schema.check(z.describe(description)));

const atLeastOne = (): z.ZodMiniNumberFormat => z.int().check(z.minimum(1));
const minutes = (): z.ZodMiniNumber => z.number().check(z.positive(), z.maximum(30 * 24 * 60));
const command = (): z.ZodMiniString<string> =>
  z.string().check(z.refine((text) => fits(text, LIMITS.command), LIMITS.command.over));

const domain = (): z.ZodMiniString<string> => z.string().check(z.regex(DOMAIN, "expected a host, such as example.com"));

const symlink = z.string().check(
  z.refine(
    (path) => /^[^/\n]/.test(path) && !path.split("/").some((part) => ["..", ".git"].includes(part)),
    "expected a path inside the project",
  ),
  z.refine(
    (path) => !path.split("/").some((part) => DEPENDENCY_FOLDERS.includes(part)),
    "a dependency folder is never linked; install it with Worktree.Setup",
  ),
);

const settingsSchema = z.strictObject({
  $schema: z.optional(z.string()),
  Base: z
    .string()
    .check(z.regex(/^[^-\s][^\s~^:?*[\\]*$/, "expected a branch name"), z.describe("The branch that work lands on.")),
  LaneWip: about(atLeastOne(), "The most tasks that a lane holds, counting those in review."),
  SlotTtlMinutes: about(minutes(), "How long a claim lasts after its holder's last record."),
  PulseMinutes: about(minutes(), "How often whoever schedules `pulse` should run it."),
  MaxParallelRuns: about(atLeastOne().check(z.maximum(256)), "How many project commands run at once; the rest queue."),
  RunTimeoutMinutes: about(minutes(), "When a run is ended and counted as failed."),
  Providers: about(
    z.record(z.string(), z.int().check(z.minimum(0))),
    "The most claims that `pulse` puts on each provider; 32 for one not named.",
  ),
  PassEnv: about(
    z.array(z.string()),
    "Variables to pass into every sandbox, and to runs outside one although they look like the keys of a model, a git host or a cloud.",
  ),
  NotifyCommand: about(command(), "Run by the supervisor to tell an absent person of a question, a cap or STOP."),
  RequireApproval: about(z.boolean(), "Whether each task that has passed review waits for your approval to land."),
  Export: about(
    z.union([z.boolean(), z.literal("auto")], 'expected true, false or "auto"'),
    "Whether `run` commits the team's records in docs/Team at STOP. `auto` means where `init` made the repository, or where they were exported before.",
  ),
  Worktree: z.optional(
    z.strictObject({
      Root: about(
        z.string(),
        "The folder, outside the project, for worktrees and clean checkouts. Empty means the user's state folder.",
      ),
      Setup: about(
        z.union([command(), z.array(command())], "expected a command, or a list of them"),
        "The steps that install dependencies in a new checkout, and again when a lockfile changes. Empty text means those that its manifests call for, and an empty list none.",
      ),
      Rebuild: about(
        command(),
        "Refreshes what the set-up derives from source, when a clean checkout is reused for another tree.",
      ),
      DevCommand: about(command(), "What `dev` runs in a worktree, such as a development server."),
      Symlinks: about(
        z.array(symlink),
        "Untracked files, such as `.env` or `apps/*/.env`, to link from the main checkout into every other.",
      ),
    }),
  ),
  Commit: z.optional(
    z.strictObject({
      Subject: about(
        z
          .string()
          .check(
            z.refine(
              isSubjectSetting,
              'expected "auto", "conventional", "plain", or a pattern with {summary} or {Summary}, and perhaps {type}, {area}, {ticket} and {task}',
            ),
          ),
        "How commits' subjects are written: `conventional`, `plain`, or a pattern such as `[{area}] {Summary}`. `auto` follows the project's history and hooks.",
      ),
      SignOff: about(
        z.union([z.boolean(), z.literal("auto")], 'expected true, false or "auto"'),
        "Whether the engine's commits get your `Signed-off-by`. `auto` follows git's `format.signOff`.",
      ),
    }),
  ),
  Sandbox: z.optional(
    z.strictObject({
      Domains: about(
        z.array(domain()),
        "More hosts that a sandbox may reach, such as `github.com`, `*.example.com` or `example.com:8443`.",
      ),
      Ports: about(
        z.array(z.int().check(z.minimum(LOWEST_PORT), z.maximum(65_535))),
        "Ports of this machine, such as a database's, that a sandbox finds on its own loopback.",
      ),
      Read: about(
        z.array(z.string().check(z.regex(READABLE_PATH, "expected a path that starts with / or ~/"))),
        "More files and folders that a sandbox may read.",
      ),
      RegistryTokens: about(
        z.array(domain()),
        "The private registries, by host, whose token a sandbox is given, and so can read.",
      ),
    }),
  ),
  Memory: z.optional(
    z.strictObject({
      ShortTerm: about(atLeastOne(), "Entries in a role's short-term memory."),
      LongTerm: about(atLeastOne(), "Entries in a role's long-term memory."),
      Global: about(atLeastOne(), "Entries in the team's global memory."),
    }),
  ),
  Remote: z.optional(
    z.strictObject({
      Name: about(
        z.string().check(z.regex(/^\w[\w./-]*$/, "expected the name of a git remote")),
        "The git remote that `ship` pushes to.",
      ),
      Host: about(z.enum(FORGE_KINDS), "What serves that remote, where its address does not tell."),
      Api: about(
        z
          .string()
          .check(
            z.refine(
              (url) => url === "" || (/^https?:\/\/[^\s@?#]+$/.test(url) && URL.canParse(url)),
              "expected an http(s) address with no password",
            ),
          ),
        "The root of the host's API. Empty means the usual place for the remote's address.",
      ),
      Repository: about(
        z.string().check(z.regex(/^(?!(.*\/)?\.+(\/|$))([\w.-]+(\/[\w.-]+)+)?$/, "expected owner/name")),
        "Its `owner/name` on the host. Empty means the path in the remote's address.",
      ),
      RequireCi: about(
        z.literal([true, false, "auto"]),
        "Whether red or unread CI holds off STOP. `auto` means where `remote check` saw required checks.",
      ),
      Landing: about(
        z.enum(["auto", "local", "host"]),
        "Whether a landing goes through the host's squash merge. `auto` means where the base was seen to be protected.",
      ),
    }),
  ),
  Scanners: about(
    z.record(
      z.string().check(z.regex(/^(?!(host|secret)$)[a-z][a-z\d-]{0,30}$/)),
      command().check(z.regex(/\S/, "expected a command")),
      "expected short lower-case names, other than host and secret, each with a command",
    ),
    "Commands that `scan` runs, by name. Each writes SARIF to the file named by $SARIF.",
  ),
  Panels: about(
    z.array(
      z.strictObject({
        Title: z.string().check(z.regex(/\S/, "expected a title"), z.maxLength(100)),
        Command: z
          .array(z.string(), 'expected a program and its arguments, such as ["node", "panel.js"]')
          .check(
            z.minLength(1, "expected a program"),
            z.describe("It prints `{summary, items: [{text, detail, status, href, at}]}`."),
          ),
        RefreshSeconds: about(z.number().check(z.positive()), "How long its output is shown before it runs again."),
      }),
    ),
    "The project's own panels on the board that `ui` serves.",
  ),
}) satisfies z.ZodMiniType<GivenSettings>;

const MOST_DEPTH = 64;

/** `JSON.parse` names no line. */
function requirePlainJson(text: string, hint: string): void {
  const refuse = (line: number, why: string): never => {
    throw cannotAnswer("bad-settings", `Settings.json line ${line + 1} ${why}.`, hint);
  };
  let depth = 0;
  const enter = (_offset: number, _length: number, line: number): void => {
    if (++depth > MOST_DEPTH) refuse(line, `is over the limit of ${MOST_DEPTH} levels`);
  };
  const leave = (): void => void depth--;
  visit(
    text,
    {
      onObjectBegin: enter,
      onArrayBegin: enter,
      onObjectEnd: leave,
      onArrayEnd: leave,
      onError(code, _offset, _length, line) {
        const why = printParseErrorCode(code).replace(/\B[A-Z]/g, " $&");
        refuse(line, `is not valid JSON: ${why.toLowerCase()}`);
      },
    },
    { disallowComments: true },
  );
  const repeated = repeatedKeyIn(text);
  if (repeated) throw cannotAnswer("bad-settings", `Settings.json ${repeated}.`, hint);
}

export function parseSettings(text: string, path: string): GivenSettings {
  const hint = `Correct ${path}; references/Settings.md lists every key.`;
  requirePlainJson(text, hint);
  const parsed = settingsSchema.safeParse(JSON.parse(text), { reportInput: true });
  if (parsed.success) return parsed.data;
  throw cannotAnswer("bad-settings", `Settings.json: ${explainIssues(parsed.error.issues)}.`, hint);
}

export function settingsJsonSchema(): string {
  return `${JSON.stringify({ title: "teamwork settings", ...z.toJSONSchema(settingsSchema) }, null, 2)}\n`;
}
