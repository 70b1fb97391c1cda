import type { RecordedEvent, TeamEvent } from "../../team/events.ts";
import type { Settings } from "../../team/settings.ts";
import type { TeamState } from "../../team/state.ts";
import type { Listing } from "../edits/listing.ts";

export interface ViewInput {
  state: TeamState;
  settings: Settings;
  /** The last record that the state includes. */
  seq: number;
}

/** One Markdown file in the team tree, derived from the state. */
export interface View {
  /** Relative to the team tree. */
  path: string;
  /** Empty folders that belong beside it. */
  folders?: string[];
  /** The inputs that it was built from. When they change, it is rendered afresh. */
  basis?: string;
  touchedBy(event: TeamEvent, input: ViewInput): boolean;
  render(input: ViewInput): string;
  /** For a long view: updates the bytes below the title to match `render`, or gives undefined for a full render. */
  patch?(before: Buffer, news: readonly RecordedEvent[], input: ViewInput): Buffer[] | undefined;
  /** For a view whose entries may be edited by hand. It is loaded only when one was. */
  listing?(): Promise<Listing>;
}

/** For a view that is touched by the events whose types start with any of these. */
export function onEvents(...prefixes: string[]): View["touchedBy"] {
  return (event) => prefixes.some((prefix) => event.type.startsWith(prefix));
}
