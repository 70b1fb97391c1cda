import type { View } from "../data/catalog.ts";
import type { Query } from "../data/paging.ts";
import { type Problem, readView, UNREACHABLE } from "./server.ts";

type Piece = View<"transcript">;

const MOST_PIECES = 4;
const SMALL_PIECE = 16_000;
/** A follower that has fallen this far behind jumps to the end. */
const MOST_BEHIND = 128 * 1024;

/** The part of a lane's log that a page holds: a few adjoining pieces, however long the log is. */
export class TranscriptWindow {
  pieces: Piece[] = [];
  size = 0;
  isFollowing = true;
  isGone = false;
  hasRead = false;
  problem?: Problem;
  private jumped = false;
  private isNearEnd = false;
  /** Only the latest request counts, and none is made while one is under way, but for a jump. */
  private request?: object;

  constructor(
    private readonly lane: string,
    private readonly onChange: () => void,
  ) {}

  /** Moves to a run, to an offset, or with neither to the end. */
  async open(place: Query): Promise<void> {
    const piece = await this.read(place);
    if (!piece) return;
    this.isGone = piece.isGone;
    this.isFollowing = Object.keys(place).length === 0 || piece.isGone;
    this.jumped = !this.isFollowing;
    this.pieces = [piece];
    this.onChange();
  }

  takeJump(): boolean {
    const { jumped } = this;
    this.jumped = false;
    return jumped;
  }

  poll(): void {
    if (this.request) return;
    if (!this.hasRead || (this.isFollowing && this.size - this.end > MOST_BEHIND)) void this.open({});
    else if (this.isFollowing || this.end >= this.size) void this.extend("after");
  }

  scrolled({ nearTop, nearEnd, atEnd }: Record<"nearTop" | "nearEnd" | "atEnd", boolean>): void {
    this.isNearEnd = nearEnd;
    const follows = atEnd && (this.isFollowing || this.end >= this.size);
    if (follows !== this.isFollowing) {
      this.isFollowing = follows;
      this.onChange();
    }
    if (this.request || follows) return;
    if (nearTop && (this.pieces[0]?.from ?? 0) > 0) void this.extend("before");
    else if (nearEnd && this.end < this.size) void this.extend("after");
  }

  private get end(): number {
    return this.pieces.at(-1)?.to ?? 0;
  }

  private async read(query: Query): Promise<Piece | undefined> {
    const request = {};
    this.request = request;
    const { data, problem } = await readView("transcript", { id: this.lane, ...query });
    if (this.request !== request) return undefined;
    const before = this.problem;
    // The frame says that the server is away.
    Object.assign(this, { request: undefined, problem: problem === UNREACHABLE ? undefined : problem });
    if (data) Object.assign(this, { size: data.size, hasRead: true });
    if (before?.message !== this.problem?.message) this.onChange();
    return data;
  }

  private async extend(side: "before" | "after"): Promise<void> {
    const [first, last] = [this.pieces[0], this.pieces.at(-1)];
    const piece = await this.read(side === "before" ? { before: String(first?.from) } : { after: String(this.end) });
    if (!piece || !last) return;
    if (piece.epoch !== last.epoch || piece.size < last.to) return this.open({});
    if (piece.text === "") return;
    if (side === "before") this.pieces = [piece, ...this.pieces].slice(0, MOST_PIECES);
    else if (last.text.length < SMALL_PIECE)
      this.pieces = this.pieces.with(-1, { ...piece, from: last.from, text: last.text + piece.text });
    // What someone is reading is not dropped for what comes in below it.
    else if (this.isFollowing || this.pieces.length < MOST_PIECES || this.isNearEnd)
      this.pieces = [...this.pieces, piece].slice(-MOST_PIECES);
    this.onChange();
  }
}
