// Lets an interrupted run have its model replies back. Added by `ax-audit fix`, and yours to edit.
//
// `resumable` marks a run. This module hooks the global `fetch`, so it must be loaded before a client that takes hold of
// `fetch` is made. Within a run, each model reply is kept under a digest of its request, in a folder of its own in
// $CHECKPOINT_DIR or ./.checkpoints. Any other request passes untouched. A restart runs all the code again, and takes
// over the folder of a dead run that made the same request. Delete the folder to start over.
//
// Trouble with the files never stops a run: it logs one warning and asks the model.

/// <reference types="node" />
import { AsyncLocalStorage } from "node:async_hooks";
import { createHash } from "node:crypto";
import { once } from "node:events";
import { closeSync, existsSync, mkdirSync, mkdtempSync, openSync, readdirSync, readFileSync } from "node:fs";
import { renameSync, rmSync, statSync, writeFileSync } from "node:fs";
import { connect, createServer } from "node:net";
import { tmpdir } from "node:os";
import { basename, dirname, join, resolve } from "node:path";

const VERSION = 1;
const EXPIRY = 7 * 24 * 3600 * 1000; // milliseconds

// How the path of a request that generates ends, a field of its whole reply, and the sign that its stream is complete.
const PROTOCOLS: Protocol[] = [
  { ending: /\/completions$/, field: "choices", sign: /^data: ?(\[DONE\]|.*\x22finish_reason\x22: ?\x22)/m },
  { ending: /\/responses$/, field: "output", sign: /^data:.*\x22type\x22: ?\x22response\.(completed|incomplete)\x22/m },
  { ending: /(\/messages|:(stream)?rawPredict)$/i, field: "stop_reason", sign: /^data:.*\x22type\x22: ?\x22message_stop\x22/m },
  { ending: /:(stream)?generateContent$/i, field: "candidates", sign: /^data:.*\x22finishReason\x22: ?\x22/m },
  { ending: /\/api\/(chat|generate)$/, field: "done", sign: /^\{.*\x22done\x22: ?true.*\}$/m },
  { ending: /\/language-model$/, field: "finishReason", sign: /^data:.*\x22type\x22: ?\x22finish\x22/m },
];
const PROMPTS = ["messages", "input", "prompt", "contents"];
const HELD_BY_PROVIDER = /\/(threads|conversations|sessions)\//;
const IDENTIFIES =
  /^ai-language|^(?!(x-)?idem|x-amz).*(key|auth|authorization|token|organization|project|tenant|user(-id)?|beta|provider)$/;
const ROUTING_HINT = /\x22prompt_cache_key\x22: ?\x22[^\x22]*\x22/; // which some frameworks make up at each start
const LAST_EVENT = /^data: ?\[DONE\]|\x22(message_stop|response\.(completed|incomplete))\x22|\x22done\x22: ?true/m;
const STREAM_ERROR = /^event: ?error|\x22error\x22: ?[{\x22]|\x22finish_reason\x22: ?\x22error\x22/m;
const OUTSIDE_ERROR = /\b(AI_)?API\w*Error|Connect|Network|Timeout|Abort|ECONN|ETIMEDOUT|EAI_AGAIN|UND_ERR/i;

type Fetch = (...given: Parameters<typeof fetch>) => Promise<Response>;
type Protocol = { ending: RegExp; field: string; sign: RegExp };
type Json = Record<string, unknown>;
type Body<Self, Item, Result, Given> = (this: Self) => AsyncGenerator<Item, Result, Given>;

// A bundler may copy this module, and each package has its own. All must see the same run.
const shared = globalThis as unknown as Record<symbol, AsyncLocalStorage<Run>>;
const current = (shared[Symbol.for("resumable.run")] ??= new AsyncLocalStorage());

if (!shared[Symbol.for("resumable.hook")] && typeof fetch === "function") {
  shared[Symbol.for("resumable.hook")] = current;
  globalThis.fetch = Object.assign(replaying(globalThis.fetch), globalThis.fetch);
  // `process.exit` within a run ends it. 130 and 143 are the codes of an interrupt.
  process.on("exit", (code) => current.getStore()?.end(code === 0 ? "over" : code > 128 ? "interrupted" : "raised"));
}

/** A `fetch` that replays the model requests of a run, and passes all others on. */
function replaying(send: Fetch): Fetch {
  return async (input, init) => {
    const run = current.getStore();
    const request = run && describe(input, init);
    const path = request && (await run.fileFor(request.key));
    if (!run || !path) return send(input, init);
    const kept = init?.signal?.aborted ? undefined : load(run, path);
    if (kept) return kept;
    try {
      return tee(run, path, request.protocol, await send(input, init));
    } catch (error) {
      run.giveBack(path);
      throw error;
    }
  };
}

/** Marks a run. A run within a run joins it. */
export async function resumable<Result>(name: string, body: () => Promise<Result>): Promise<Result> {
  if (current.getStore()?.isOpen) return body();
  const run = new Run(name);
  try {
    const result = await current.run(run, body);
    run.end("over");
    return result;
  } catch (error) {
    run.end(isOutside(error) ? "interrupted" : "raised", error);
    throw error;
  }
}

/** Marks a run that yields. It is in its run only while it runs: its consumer is not. */
export function resumableStream<Self, Item, Result, Given>(
  name: string,
  self: Self,
  body: Body<Self, Item, Result, Given>,
): AsyncGenerator<Item, Result, Given> {
  const inner = body.call(self);
  if (current.getStore()?.isOpen) return inner;
  const run = new Run(name);
  for (const method of ["next", "return", "throw"] as const) {
    const resume = inner[method].bind(inner) as (value: unknown) => Promise<IteratorResult<Item, Result>>;
    inner[method] = async (value?: unknown) => {
      try {
        const step = await current.run(run, resume, value);
        if (step.done) run.end("over");
        return step;
      } catch (error) {
        run.end(isOutside(error) ? "interrupted" : "raised", error);
        throw error;
      }
    };
  }
  return inner;
}

function load(run: Run, path: string): Response | undefined {
  if (!existsSync(path)) return undefined;
  try {
    const text = readFileSync(path, "utf8");
    const [head, body] = [parse(text.slice(0, text.indexOf("\n"))), text.slice(text.indexOf("\n") + 1)];
    if (head?.["version"] === VERSION && head["sha256"] === digest(body)) {
      const response = new Response(body, { headers: { "content-type": String(head["type"]) } });
      run.answered(path);
      return response;
    }
  } catch {
    // Reported below.
  }
  run.warn(`${path} is damaged or of another version`);
  return undefined;
}

function keep(run: Run, path: string, response: Response, body: string): void {
  if (!run.isOpen) return;
  const head = { version: VERSION, type: response.headers.get("content-type") ?? "", sha256: digest(body) };
  try {
    const partial = join(dirname(path), "part"); // or a kill would leave half a reply
    writeFileSync(partial, `${JSON.stringify(head)}\n${body}`, { mode: 0o600 });
    renameSync(partial, path);
  } catch (error) {
    run.warn(error);
  }
  run.answered(path);
}

function isWhole({ field, sign }: Protocol, body: string): boolean {
  const reply = parse(body);
  if (!reply) return sign.test(body) && !STREAM_ERROR.test(body);
  return !!reply[field] && !reply["error"] && !/^(failed|cancelled|queued|in_progress)$/.test(String(reply["status"]));
}

/** Passes a reply on as it comes, and keeps it once it is whole. A client may stop reading at the last event. */
function tee(run: Run, path: string, protocol: Protocol, response: Response): Response {
  const decoder = new TextDecoder();
  let [body, unchecked, isSettled] = ["", "", false];
  const settle = (isKept: boolean): void => {
    if (!isSettled && isKept) keep(run, path, response, body);
    else if (!isSettled) run.giveBack(path);
    isSettled = true;
  };
  const add = (chunk?: Uint8Array): void => {
    unchecked += decoder.decode(chunk, { stream: !!chunk });
    const isJson = (body || unchecked).startsWith("{");
    if (chunk && !(isJson ? /\}\n$/ : /\n\r?\n$/).test(unchecked.slice(-3))) return;
    body += unchecked;
    if (!chunk || LAST_EVENT.test(unchecked)) settle(isWhole(protocol, body));
    unchecked = "";
  };
  if (response.status !== 200 || !response.body?.getReader) {
    settle(false);
    return response;
  }
  const reader = response.body.getReader();
  const stream = new ReadableStream({
    async pull(controller) {
      const { value } = await reader.read().catch((error: unknown) => {
        settle(false);
        throw error;
      });
      add(value);
      if (value) controller.enqueue(value);
      else controller.close();
    },
    cancel(reason) {
      isSettled = true;
      return reader.cancel(reason);
    },
  });
  return Object.defineProperty(new Response(stream, response), "url", { value: response.url });
}

/** For a request that generates: its protocol, and a digest of it and of who makes it. */
function describe(input: unknown, init?: RequestInit): { key: string; protocol: Protocol } | undefined {
  const url = String(input);
  const path = url.split(/[?#]/)[0] ?? "";
  const protocol = PROTOCOLS.find(({ ending }) => ending.test(path));
  const body = protocol && parse(init?.body);
  if (init?.method?.toUpperCase() !== "POST" || !body || !PROMPTS.some((name) => body[name])) return undefined;
  if (HELD_BY_PROVIDER.test(path) || body["conversation"] || body["background"] || body["container"]) return undefined;
  const who: string[] = [];
  new Headers(init.headers).forEach((value, name) => IDENTIFIES.test(name) && who.push(name, holder(value, url)));
  const asked = String(init.body).replace(ROUTING_HINT, "");
  return { key: digest(JSON.stringify(["POST", url, who, asked])).slice(0, 32), protocol };
}

/** An API key stands for itself. A token that rotates stands for whom it names, if it names anyone. */
function holder(credential: string, url: string): string {
  const claims = parse(Buffer.from(credential.split(".")[1] ?? "", "base64url").toString());
  if (claims?.["sub"]) return JSON.stringify(["iss", "sub", "tid", "oid"].map((name) => claims[name]));
  const isAzureToken = credential.startsWith("Bearer ") && url.includes("api-version=");
  return isAzureToken || /^(Bearer ya29\.|AWS4-)/.test(credential) ? "" : credential;
}

function parse(text: unknown): Json | undefined {
  try {
    const value: unknown = typeof text === "string" ? JSON.parse(text) : undefined;
    return value && typeof value === "object" ? (value as Json) : undefined;
  } catch {
    return undefined;
  }
}

function digest(text: string): string {
  return createHash("sha256").update(text).digest("hex");
}

function isOutside(error: unknown, depth = 0): boolean {
  if (!error || typeof error !== "object" || depth > 8) return false;
  const { name, code, cause } = error as Json;
  let names = `${String(name)} ${String(code)}`;
  for (let kind: unknown = error; kind; kind = Object.getPrototypeOf(kind)) {
    names += ` ${(kind as object).constructor?.name}`;
  }
  return OUTSIDE_ERROR.test(names) || isOutside(cause, depth + 1);
}

/** The replies of one run. It listens on a socket in its folder, which closes when the process dies. */
class Run {
  isOpen = true;
  private readonly name: string;
  private readonly root = resolve(process.env["CHECKPOINT_DIR"] || ".checkpoints");
  private readonly began = Date.now();
  private readonly asked = new Map();
  private readonly unused = new Map();
  private started: Promise<void> | undefined;
  private release: (() => void) | undefined;
  private folder = "";
  private last = "";
  private dead: string[] = [];
  private replies = 0;
  private hasWarned = false;
  private hasFailed = false;

  constructor(name: string) {
    this.name = name;
  }

  /** The file for the reply to this request. The second of two identical requests has another. */
  async fileFor(key: string): Promise<string | undefined> {
    if (!this.isOpen) return undefined;
    await (this.started ??= this.begin().catch((error: unknown) => this.warn(error)));
    if (!this.folder || !this.isOpen) return undefined;
    const unused = (this.unused.get(key) as string[] | undefined)?.pop();
    if (unused) return unused;
    this.asked.set(key, Number(this.asked.get(key) ?? 0) + 1);
    const name = `${key}-${Number(this.asked.get(key))}`;
    try {
      this.claim(name);
    } catch (error) {
      this.warn(error);
    }
    return join(this.folder, name);
  }

  answered(path: string): void {
    this.last = path;
    this.hasFailed = false;
    this.replies++;
  }

  /** The request failed, so the next try of the client takes its place. */
  giveBack(path: string): void {
    const key = basename(path).split("-")[0];
    this.unused.set(key, [...((this.unused.get(key) as string[] | undefined) ?? []), path]);
    this.hasFailed = true;
  }

  warn(cause: unknown): void {
    if (!this.hasWarned) console.warn(`${this.name} cannot replay all its replies: ${String(cause)}`);
    this.hasWarned = true;
  }

  /** The run is `over`, was `interrupted` from outside, or `raised` in the code of the program. */
  end(outcome: string, error?: unknown): void {
    if (!this.isOpen) return;
    this.isOpen = false;
    if (!this.folder) return;
    try {
      if (outcome === "raised" && !this.hasFailed && this.last) {
        const place = digest(/\n\s+at .*/.exec(String((error as Json | undefined)?.["stack"]))?.[0] ?? "");
        const earlier = readdirSync(this.folder).find((name) => name.startsWith("raised."));
        const [, at, replies] = earlier?.split(".") ?? [];
        if (at === place && this.replies <= Number(replies)) outcome = "over";
        rmSync(this.last, { force: true });
        if (earlier) rmSync(join(this.folder, earlier), { recursive: true });
        mkdirSync(join(this.folder, `raised.${place}.${this.replies}`));
      }
      const kept = readdirSync(this.folder).filter((name) => name.includes("-"));
      // The replies go before the lock does, or another run could take them for those of a dead one.
      if (outcome === "over") for (const name of kept) rmSync(join(this.folder, name));
      if (outcome === "over" || kept.length === 0) rmSync(this.folder, { recursive: true, force: true });
    } catch (cause) {
      this.warn(cause);
    }
    this.release?.();
  }

  private async begin(): Promise<void> {
    const prefix = `replies-${digest(this.name).slice(0, 16)}-`;
    mkdirSync(this.root, { recursive: true, mode: 0o700 });
    for (const name of readdirSync(this.root).filter((each) => each.startsWith("replies-"))) {
      try {
        const other = join(this.root, name);
        if (hasExpired(other) && (await isDead(other))) rmSync(other, { recursive: true });
        // A run that has no reply yet may be about to listen.
        else if (name.startsWith(prefix) && readdirSync(other).length > +existsSync(join(other, "lock"))) {
          // One that has changed since this run began was alive beside it.
          if (Math.floor(statSync(other).mtimeMs) <= this.began && (await isDead(other))) this.dead.push(other);
        }
      } catch {
        // Another run has just taken it.
      }
    }
    if (!this.isOpen) return;
    const folder = mkdtempSync(join(this.root, prefix));
    const [address, close] = lockOf(folder);
    const server = createServer((socket) => socket.destroy()).unref();
    this.release = () => {
      server.close();
      close();
    };
    try {
      await once(server.listen({ path: address, exclusive: true }), "listening");
      if (this.isOpen) this.folder = folder;
    } finally {
      if (!this.folder) {
        this.release();
        rmSync(folder, { recursive: true, force: true });
      }
    }
  }

  /** Takes over a dead run that has this entry. Of two restarts, only one can rename its folder. */
  private claim(name: string): void {
    const claimed = join(this.folder, "claimed");
    for (const other of this.dead.filter((each) => existsSync(join(each, name)))) {
      try {
        renameSync(other, claimed);
      } catch {
        continue;
      }
      this.dead = [];
      for (const entry of readdirSync(claimed)) {
        const path = join(claimed, entry);
        if (/-|^raised/.test(entry) && !hasExpired(path)) renameSync(path, join(this.folder, entry));
      }
      rmSync(claimed, { recursive: true });
      return;
    }
  }
}

function hasExpired(path: string): boolean {
  return Date.now() - statSync(path).mtimeMs > EXPIRY;
}

/** The address of the socket of a run, which may have some 100 characters at most, and what to call after its use. */
function lockOf(folder: string): [string, () => void] {
  if (process.platform === "linux") {
    const descriptor = openSync(folder, "r");
    return [`/proc/self/fd/${descriptor}/lock`, () => closeSync(descriptor)];
  }
  return [join(process.platform === "win32" ? "\\\\.\\pipe" : tmpdir(), basename(folder)), () => undefined];
}

function isDead(folder: string): Promise<boolean> {
  const [address, close] = lockOf(folder);
  return new Promise((answer) => {
    const socket = connect(address, () => socket.destroy());
    socket.on("error", (error) => answer(/ECONNREFUSED|ENOENT/.test(error.message)));
    socket.on("close", () => {
      close();
      answer(false);
    });
  });
}
