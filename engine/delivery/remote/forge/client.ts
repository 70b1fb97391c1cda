import * as z from "zod/mini";
import { cannotAnswer, Exit, errorMessage, Failure } from "../../../failure.ts";
import { MASK } from "../../../system/secrets/mask.ts";
import { sleep } from "../../../system/sleep.ts";
import { oneLine } from "../../../text.ts";
import type { ForgeAddress } from "./address.ts";

const TIMEOUT_MS = 60_000;
const MOST_TRIES = 3;
const MOST_REDIRECTS = 5;
const MOST_PAGES = 1000;
const LONGEST_PAUSE_SECONDS = 30;
const MOST_REMEMBERED = 500;
const KEPT_LOG_CHARS = 256 * 1024;

/** The forge could not be asked, or said no. `status` is 0 where there was no usable answer. */
export class ForgeFailure extends Failure {
  constructor(
    readonly what: string,
    hint: string,
    readonly status = 0,
    /** The forge's own words. */
    readonly said = "",
    /** For a rate limit: how long it lasts. */
    readonly retryMs = 0,
  ) {
    super(Exit.unanswered, "unreadable", `unreadable: ${what}`, hint);
  }
}

/** Returns undefined if the request fails with one of these statuses. */
export async function unless<T>(statuses: readonly number[], reading: Promise<T>): Promise<T | undefined> {
  try {
    return await reading;
  } catch (error) {
    if (error instanceof ForgeFailure && statuses.includes(error.status)) return undefined;
    throw error;
  }
}

/** Forges answer 404 for what a token may not see, as well as for what is not there. */
const HIDDEN = [401, 403, 404];

export const unlessHidden = <T>(reading: Promise<T>): Promise<T | undefined> => unless(HIDDEN, reading);

/** Seconds until a rate limit lifts; nothing where the reply is not about one. */
function rateLimitOf({ status, headers }: Response, said: string): number | undefined {
  if (status !== 429 && status !== 403) return undefined;
  const after = headers.get("retry-after");
  if (after !== null) return /^\d+$/.test(after) ? Number(after) : 60;
  if (headers.get("x-ratelimit-remaining") === "0")
    return Math.max(0, Number(headers.get("x-ratelimit-reset")) - Date.now() / 1000) || 1;
  return status === 429 || /rate limit/i.test(said) ? 60 : undefined;
}

function wordsOf(body: string): string {
  try {
    const { message, error, errors } = JSON.parse(body);
    return oneLine(
      [message ?? error, errors]
        .flatMap((part) => (part ? (typeof part === "string" ? part : JSON.stringify(part)) : []))
        .join(" "),
      300,
    );
  } catch {
    return "";
  }
}

/** By address, the last answer with an ETag. Being told that it still stands spends none of GitHub's hourly quota. */
const remembered = new Map<string, { etag: string; body: string; headers: Headers }>();

/** JSON over HTTP to one forge. The token is sent to that origin alone, and is cut out of whatever comes back. */
export class ForgeClient {
  private readonly origin: string;
  private readonly headers: Record<string, string>;

  constructor(
    readonly name: string,
    readonly address: ForgeAddress,
    headers: Record<string, string> = {},
  ) {
    this.origin = new URL(address.api).origin;
    this.headers = { accept: "application/json", "user-agent": "teamwork", ...headers };
  }

  requireToken(): void {
    if (!this.address.token)
      throw cannotAnswer("no-token", `There is no token for ${this.origin}.`, `${this.address.tokenAdvice}.`);
  }

  async get<T>(path: string, schema: z.ZodMiniType<T>): Promise<T> {
    return this.parse(await this.getPage(this.address.api + path), schema, path);
  }

  async send<T>(method: string, path: string, body: object, schema: z.ZodMiniType<T>): Promise<T> {
    return this.parse(await this.request(method, this.address.api + path, body), schema, path);
  }

  /** Every page of a list, or a failure: part of one could pass for a clean result. `field` is for a list inside an object. */
  async list<T>(path: string, item: z.ZodMiniType<T>, field?: string): Promise<T[]> {
    const rows = z.pipe(
      z.transform((page: unknown): unknown => (field ? Reflect.get(Object(page), field) : page)),
      z.array(item),
    );
    const found: T[] = [];
    const url = new URL(this.address.api + path);
    url.searchParams.set(this.address.kind === "gitea" ? "limit" : "per_page", "100");
    for (let page = 1; page <= MOST_PAGES; page++) {
      const response = await this.getPage(url.href);
      found.push(...(await this.parse(response, rows, path)));
      const link = /<([^>]*)>\s*;\s*rel="next"/.exec(response.headers.get("link") ?? "")?.[1];
      // Only the link's query is taken, so it cannot lead elsewhere, and a server behind a proxy may misname itself.
      if (link !== undefined)
        for (const [name, value] of new URLSearchParams(link.split("?")[1])) url.searchParams.set(name, value);
      else if (found.length < Number(response.headers.get("x-total-count") ?? response.headers.get("x-total")))
        url.searchParams.set("page", String(page + 1));
      else return found;
    }
    throw new ForgeFailure(
      `${this.name} gave more than ${MOST_PAGES} pages for ${url.pathname}.`,
      "Look at it on the host.",
    );
  }

  /** The end of a text of any length. */
  async tail(path: string): Promise<string> {
    const { body, url } = await this.request("GET", this.address.api + path);
    let text = "";
    await this.guard(url, async () => {
      for await (const chunk of body?.pipeThrough(new TextDecoderStream()) ?? [])
        text = (text + chunk).slice(-KEPT_LOG_CHARS);
    });
    return this.scrub(text.length < KEPT_LOG_CHARS ? text : text.slice(text.indexOf("\n") + 1));
  }

  private async getPage(url: string): Promise<Response> {
    const known = remembered.get(url);
    const response = await this.request("GET", url, undefined, known?.etag);
    const etag = response.headers.get("etag");
    if (known && response.status === 304) return new Response(known.body, known);
    if (etag === null) return response;
    const fresh = { etag, body: await this.read(response), headers: response.headers };
    if (remembered.size >= MOST_REMEMBERED) remembered.clear();
    remembered.set(url, fresh);
    return new Response(fresh.body, fresh);
  }

  private scrub(text: string): string {
    return this.address.token ? text.replaceAll(this.address.token, MASK) : text;
  }

  private async guard<T>(url: string, action: () => Promise<T>): Promise<T> {
    try {
      return await action();
    } catch (error) {
      const cause = this.scrub(errorMessage(error instanceof Error && error.cause ? error.cause : error));
      throw new ForgeFailure(
        `${new URL(url).host} did not answer: ${oneLine(cause, 200)}.`,
        "Check the network and Remote.Api in Settings.json, then run it again.",
      );
    }
  }

  private async read(response: Response): Promise<string> {
    return this.scrub(await this.guard(response.url || this.origin, () => response.text()));
  }

  private async parse<T>(response: Response, schema: z.ZodMiniType<T>, path: string): Promise<T> {
    const text = await this.read(response);
    try {
      return schema.parse(text === "" ? undefined : JSON.parse(text));
    } catch {
      const message = `${this.name}'s reply for ${new URL(this.address.api + path).pathname} is not what its API describes.`;
      throw new ForgeFailure(message, "Check Remote.Host and Remote.Api in Settings.json.");
    }
  }

  /** Only a read is repeated after a server's error, since a write may have taken effect. */
  private async request(method: string, url: string, body?: object, etag?: string): Promise<Response> {
    for (let tries = 1; ; tries++) {
      const response = await this.follow(method, url, body, etag);
      if (response.ok || (etag && response.status === 304)) return response;
      const { status } = response;
      const said = wordsOf(await this.read(response));
      const limit = rateLimitOf(response, said);
      const pause = limit ?? (method === "GET" && status >= 500 ? tries / 4 : Infinity);
      if (tries < MOST_TRIES && pause <= LONGEST_PAUSE_SECONDS) await sleep(pause * 1000);
      else if (limit !== undefined)
        throw new ForgeFailure(
          `${this.name}'s rate limit is reached.`,
          `Run it again in ${Math.ceil(limit)} s.`,
          429,
          "",
          limit * 1000,
        );
      else {
        const hint = HIDDEN.includes(status)
          ? `${this.address.tokenAdvice}; references/GitHosts.md lists what a token needs.`
          : "Clear what it reports, then run it again.";
        throw new ForgeFailure(
          `${this.name} answered ${status} for ${new URL(url).pathname}${said ? `: ${said}` : "."}`,
          hint,
          status,
          said,
        );
      }
    }
  }

  /** A GET follows redirects to other origins, where logs are served, but without the token. A write does not. */
  private async follow(method: string, first: string, body?: object, etag?: string): Promise<Response> {
    const { token } = this.address;
    let url = first;
    for (let hops = 0; ; hops++) {
      const own = new URL(url).origin === this.origin;
      const headers = {
        ...this.headers,
        ...(own && token && { authorization: `Bearer ${token}` }),
        ...(etag && { "if-none-match": etag }),
        ...(body && { "content-type": "application/json" }),
      };
      const signal = AbortSignal.timeout(TIMEOUT_MS);
      const response = await this.guard(url, () =>
        fetch(url, { method, headers, body: body && JSON.stringify(body), redirect: "manual", signal }),
      );
      const location = response.status >= 300 && response.status < 400 ? response.headers.get("location") : null;
      const next = location !== null && URL.canParse(location, url) ? new URL(location, url) : undefined;
      if (!next || hops === MOST_REDIRECTS || (method !== "GET" && next.origin !== this.origin)) return response;
      await response.body?.cancel();
      url = next.href;
    }
  }
}

/** A forge works out in the background whether a pull request can merge, and refuses it until it knows. */
export async function mergeWhenReady(
  isWanted: () => Promise<boolean>,
  merge: () => Promise<unknown>,
  isUnsettled: (failure: ForgeFailure) => boolean | Promise<boolean>,
): Promise<void> {
  for (let pause = 250; await isWanted(); pause *= 2) {
    try {
      await merge();
      return;
    } catch (error) {
      if (!(error instanceof ForgeFailure) || pause > 16_000 || !(await isUnsettled(error))) throw error;
      await sleep(pause);
    }
  }
}

/** Forges leave out, or send as null, whatever is unset or hidden. */
export const maybe = z.nullish;
export const text = maybe(z.string());
export const yesOrNo = maybe(z.boolean());
