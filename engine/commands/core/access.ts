import { refusal } from "../../failure.ts";
import type { Session } from "../../project/session.ts";
import { unseenMail } from "../../team/lanes/mail.ts";
import { count, flagOf } from "../../text.ts";
import type { Command, Shape, TeamCommand } from "./command.ts";
import type { Input } from "./execute.ts";

/** With nobody watching, these would let a lane lower the bar, widen its own rights or act outside the project. */
const FOR_THE_PERSON =
  /^(run|up|down|start|stop|init|install|uninstall|refresh|ui|join|ship|cron (en|dis)able|answer|brief add|store .*|model (set|auto|clear)|gates rm|pr waive|ledger restore)$/;

function forThePerson(what: string): Error {
  const hint = 'The CEO can ask for it: `teamwork ask "<question>"`. Any other lane runs `teamwork escalate "<why>"`.';
  return refusal("for-the-person", `A lane that a supervisor started may not ${what}.`, hint);
}

export function requireLaneMay({ name }: Command, input: Input): void {
  if (name === "pr merge")
    throw refusal(
      "for-the-supervisor",
      "The supervisor lands approved work by itself.",
      "There is nothing more for you to do on it.",
    );
  if (FOR_THE_PERSON.test(name)) throw forThePerson(`run \`${name}\``);
  const flag = ["force", "here", ...(name === "gates setup" ? ["clear"] : [])].find((key) => input[key] !== undefined);
  if (flag) throw forThePerson(`use --${flag}`);
}

/** These read or write nothing outside the team's records but through git, and run the project's code only in a box. */
const FROM_A_BOX =
  /^((roster|gates|brief|criteria|tests|task|branch|pr|slot|override|handoff|ask|redline|dispute|decision|model|cron|scan|code-scanning)( .*)?|status|logs|usage|packet|map|whoami|board|graph|commit|selfcheck|review|loop|verify|pulse|parallel|load|remember|global|recall|forget|log|send|inbox|escalate|skill .*|workflow (trace|continue|cancel)|runs|watch|unwatch|ci|remote check|audit|stats|ledger (show|verify)|trace|archive)$/;

const NOT_FROM_A_BOX = ["watch", "follow", "byTeam", "every", "tend", "interval", "printCron", "push"];

export function requireBoxMay(command: Command, input: Input): void {
  const { name } = command;
  requireLaneMay(command, input);
  const flag = [...NOT_FROM_A_BOX, ...(name === "ledger verify" ? ["file"] : [])].find(
    (key) => input[key] !== undefined,
  );
  if (flag || !FROM_A_BOX.test(name))
    throw forThePerson(`run \`${name}${flag ? ` ${flagOf(flag)}` : ""}\` from its sandbox`);
}

/** A running agent sees only what its commands print, so each one mentions messages that have come in. */
export async function runAsLane(command: TeamCommand<Shape, object>, input: Input, session: Session): Promise<object> {
  const gate = command.name === "gates add" && session.state.gates.list.find(({ name }) => name === input.name);
  if (gate && gate.command !== input.command && !gate.awaits) throw forThePerson(`change the gate ${gate.name}`);
  const total = unseenMail(session.turn(), session.by);
  if (total > 0 && !/^(inbox|load|packet)$/.test(command.name)) {
    session.caller.warn?.(`You have ${count(total, "unread message")}: teamwork inbox ${session.by} --ack`);
  }
  return command.run(input, session);
}
