import { join } from "node:path";
import { withTrialCheckout } from "../../delivery/checks/trial-checkout.ts";
import type { Session } from "../../project/session.ts";
import { tasksFolder, worktreeRoot } from "../../project/worktrees.ts";
import { Boxes } from "../../sandbox/boxes.ts";
import { programPaths } from "../../sandbox/toolchains.ts";
import { listNames } from "../../system/files/read.ts";
import { git, guardGit } from "../../system/git/git.ts";
import type { Actor, Backend, Box, BoxRequest, BoxServer } from "../../system/process/box.ts";
import { accessText, grantedAccess } from "../../team/sandbox/access.ts";
import type { SandboxMode } from "../../team/sandbox/mode.ts";
import type { Host } from "../hosts/host.ts";
import { SharedLogin } from "../hosts/login.ts";

export interface LaneBox extends Box {
  /** Until all that the lane asked for has been done. */
  whenQuiet(): Promise<void>;
  /** The files in its home that were fetched for this run. */
  fetched?: Record<string, string>;
}

interface LaneNeeds {
  host: Host;
  model?: string;
  laneCommand?: string;
  /** The folder of its policy files. */
  scratch: string;
  stopped: AbortSignal;
  boxName?: string;
}

/** A supervisor's boxes: for its lanes with their hosts' logins, for its git, and unless the mode is `off` for all that it runs. */
export class LaneSandbox {
  private complain: (text: string) => void = () => {};
  private readonly logins = new Map<string, SharedLogin>();

  private constructor(
    readonly boxes: Boxes,
    private readonly servers: WeakMap<Actor, BoxServer>,
  ) {}

  static async start(session: Session, backend: Backend, mode: SandboxMode): Promise<LaneSandbox> {
    const { team, caller } = session;
    const { serveBox } = caller;
    if (!serveBox) throw new Error("Only the command line can run a supervisor.");
    const servers = new WeakMap<Actor, BoxServer>();
    const boxes: Boxes = await Boxes.start(team, {
      backend,
      env: caller.env,
      openNetwork: mode === "network",
      async serve(actor, checkout) {
        const server = await serveBox(session, actor, checkout, async () => {
          await boxes.git.publish(checkout);
          await boxes.git.show(checkout, session.on(session.state.lanes.running[actor.instance]?.base).base.name);
        });
        servers.set(actor, server);
        return server;
      },
    });
    guardGit(boxes.git);
    // What a lane committed just before its supervisor was killed.
    const tasks = tasksFolder(team);
    for (const name of listNames(tasks)) await boxes.git.publish(join(tasks, name)).catch(() => {});
    if (mode === "off") return new LaneSandbox(boxes, servers);

    caller.sandbox = boxes;
    boxes.git.tryHooks = async (checkout, tree, args, options) => {
      if (boxes.checkoutAround(checkout)) return boxes.git.commitInBox(checkout, args, options);
      return withTrialCheckout(session, await session.base.tip(), async (trial) => {
        await trial.requirePrepared();
        await git(trial.path, ["read-tree", "--reset", "-u", tree]);
        return boxes.git.commitInBox(trial.path, args, options);
      });
    };
    return new LaneSandbox(boxes, servers);
  }

  /** A killed supervisor may have left a renewed login behind, which goes back to the user before anything else. */
  lendLogins(hosts: readonly Host[], model: string | undefined, complain: (text: string) => void): void {
    this.complain = complain;
    for (const host of hosts) this.loginOf(host, model);
  }

  /** Where boxes differ from what the settings would lead the person to expect. */
  notes(): string[] {
    const { registries, team } = this.boxes;
    const granted = grantedAccess(team.state).map((access) => {
      const question = team.state.access[access]?.question;
      return `As you said, sandboxes may ${accessText(access)}; \`teamwork answer ${question} no\` takes that back.`;
    });
    const withheld = registries.withheld.map(
      (host) => `Your token for ${host} stays outside the sandbox, until Sandbox.RegistryTokens names it.`,
    );
    return [...granted, ...withheld];
  }

  private loginOf(host: Host, model?: string): SharedLogin | undefined {
    const { login } = host.account(host.env, { model });
    if (!login) return undefined;
    const folder = join(worktreeRoot(this.boxes.team), "Sandbox", "Logins");
    const key = [login.store.name, login.part].join();
    const shared = this.logins.get(key) ?? new SharedLogin(login, folder, (text) => this.complain(text));
    this.logins.set(key, shared);
    return shared;
  }

  async openLane(
    checkout: string,
    actor: Actor,
    { host, model, laneCommand, scratch, stopped, boxName }: LaneNeeds,
  ): Promise<LaneBox> {
    const { needs, fetch } = host.account(host.env, { model, laneCommand });
    const login = this.loginOf(host, model);
    const fetched = await fetch?.();
    const request: BoxRequest = {
      ...needs,
      ...login?.needs,
      checkout,
      actor,
      env: { ...needs.env, ...login?.needs.env },
      files: { ...needs.files, ...fetched?.files },
      readable: [...(needs.readable ?? []), ...programPaths(host.path), scratch],
    };
    const box = await this.boxes.open(request, { name: boxName });
    await login?.enter(box.home, stopped);
    return {
      ...box,
      fetched: fetched?.files,
      whenQuiet: async () => this.servers.get(actor)?.whenQuiet(),
      close() {
        login?.leave(box.home);
        return box.close();
      },
    };
  }

  async close(): Promise<void> {
    for (const login of this.logins.values()) await login.close();
    await this.boxes.clear();
  }
}
