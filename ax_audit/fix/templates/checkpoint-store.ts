// Lets a loop continue after an interruption. Added by `ax-audit fix`, and yours to edit.
//
// Progress is one file per run, in $CHECKPOINT_DIR or ./.checkpoints. Delete the file to start over.
// Trouble with a checkpoint never stops the loop: it logs one warning and goes on without.

/// <reference types="node" />
import { createHash } from "node:crypto";
import { appendFileSync, existsSync, mkdirSync, readFileSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { dirname, resolve } from "node:path";
import { isDeepStrictEqual } from "node:util";

const VERSION = 2;
const VALUES_PER_STEP = 200;

type Steps = Record<string, unknown[][]>;
type Key = { items?: unknown; inputs?: unknown[]; fields?: string[] };

/**
 * The progress of one loop, which only a run with the same name, items and inputs resumes.
 * Plain data counts by value. Any other object counts by its class and those of its properties named in `fields`,
 * or by all of them if none is named.
 */
export class Checkpoint {
  private readonly name: string;
  private readonly inputs: unknown[];
  private readonly fields: string[];
  private path = "";
  private firstPath = "";
  private active = true;
  private done: Steps = {};
  private step = "";
  private item: unknown;
  private lists: unknown[][] = [];
  private sizes: number[] = [];
  private before = "";
  private start = "";
  private isWritten = false;
  private isThorough = true;
  private described = 0;
  private credit = 0;

  constructor(name: string, { items, inputs = [], fields = [] }: Key = {}) {
    this.name = name;
    this.inputs = [items, ...inputs];
    this.fields = fields;
    try {
      const folder = process.env["CHECKPOINT_DIR"] || ".checkpoints";
      const key = this.digest([name, ...this.inputs]);
      const settings = this.digest(inputs.map((each) => this.settings(each)));
      this.path = resolve(folder, `${key}-${settings.slice(0, 16)}.jsonl`);
      this.firstPath = resolve(folder, `${key}.json`); // of version 1
      this.done = this.load();
    } catch (error) {
      this.giveUp(error);
    }
  }

  /** Starts a step. If an earlier run finished it, appends what it appended to `lists` and returns true. */
  restore(item: unknown, ...lists: unknown[]): boolean {
    if (!this.active) return false;
    try {
      this.lists = lists.map(asArray);
      // Each id builds on the last, so a generator that yields other items resumes nothing from there on.
      this.step = this.digest([this.step, [item]]);
      const added = this.done[this.step];
      if (added && added.length === lists.length) {
        copy(added).forEach((values, index) => values.forEach((value) => this.lists[index]?.push(value)));
        return true;
      }
      this.item = item;
      this.sizes = this.lists.map((list) => list.length);
      // Digesting everything at every step would take ever longer, so a large run does it now and then.
      this.credit += VALUES_PER_STEP;
      if (this.isThorough && this.credit > 0) this.start = "";
      this.isThorough = this.credit > 0;
      this.before = this.surroundings(lists);
    } catch (error) {
      this.giveUp(error);
    }
    return false;
  }

  /** Records the step as finished, together with what it appended to `lists`. */
  save(...lists: unknown[]): void {
    if (!this.active) return;
    try {
      const added = lists.map((list, index) => asArray(list).slice(this.sizes[index]));
      const stored = copy(added);
      if (!isDeepStrictEqual(stored, added)) throw new Error("a result cannot be stored exactly as JSON");
      if (this.surroundings(lists) !== this.before) {
        throw new Error("a step changed its input, which a resume could not repeat");
      }
      this.done[this.step] = stored;
      this.write();
    } catch (error) {
      this.giveUp(error);
    }
  }

  /** Forgets the run, so that the next one starts from the beginning. */
  clear(): void {
    for (const path of [this.path, this.firstPath]) {
      try {
        rmSync(path);
      } catch {
        // Nothing was saved.
      }
    }
  }

  private load(): Steps {
    const [path, version] = existsSync(this.path) ? [this.path, VERSION] : [this.firstPath, 1];
    if (!existsSync(path)) return {};
    const text = readFileSync(path, "utf8");
    try {
      // What follows the last line break is a line that a kill cut short.
      const lines = (version === 1 ? [text] : text.split("\n").slice(0, -1)).map((line): unknown => JSON.parse(line));
      const state = lines.shift() as { version: number; done: Steps };
      const done = version === 1 ? state.done : Object.fromEntries(lines as [string, unknown[][]][]);
      const isWhole = Object.values(done).every((step) => step.every(Array.isArray));
      if (state.version === version && isWhole) return { ...done };
    } catch {
      // Reported below.
    }
    console.warn(`${this.name} starts over: ${path} is damaged or of another version`);
    return {};
  }

  /** Adds a line for the step. The first save writes the file anew, beside it and then in its place. */
  private write(): void {
    if (this.isWritten && existsSync(this.path)) {
      appendFileSync(this.path, `${JSON.stringify([this.step, this.done[this.step]])}\n`);
      return;
    }
    const draft = `${this.path}.${process.pid}.tmp`;
    const lines = [{ version: VERSION, name: this.name }, ...Object.entries(this.done)];
    mkdirSync(dirname(this.path), { recursive: true, mode: 0o700 });
    writeFileSync(draft, lines.map((line) => `${JSON.stringify(line)}\n`).join(""));
    renameSync(draft, this.path);
    rmSync(this.firstPath, { force: true });
    this.isWritten = true;
  }

  private giveUp(error: unknown): void {
    console.warn(`${this.name} runs without a checkpoint: ${error instanceof Error ? error.message : String(error)}`);
    this.active = false;
    this.clear();
  }

  /** A digest of all that a step must leave as it was. */
  private surroundings(lists: unknown[]): string {
    const sizes = lists.map((list, index) => Math.min(asArray(list).length, this.sizes[index] ?? 0));
    if (!this.isThorough) return this.digest([[this.item], sizes], this.lists);
    this.described = 0;
    const inputs = this.digest(this.inputs, this.lists);
    this.start ||= inputs;
    if (inputs !== this.start) throw new Error("a step changed its input, which a resume could not repeat");
    const kept = lists.map((list, index) => asArray(list).slice(0, sizes[index]));
    const digest = this.digest([[this.item], kept], this.lists);
    this.credit = Math.min(0, VALUES_PER_STEP - this.described);
    return digest;
  }

  /** All the properties of an object, such as an agent, of which `fields` names none, and its text. */
  private settings(value: unknown, depth = 0): unknown {
    if (typeof value !== "object" || value === null || Array.isArray(value) || ArrayBuffer.isView(value)) return null;
    const own = Object.entries(Object.getOwnPropertyDescriptors(value)).map(([key, each]) => [key, each.value]);
    const named = own.filter(([key]) => this.fields.includes(key));
    if (named.length) return depth < 3 && named.map(([, each]) => this.settings(each, depth + 1));
    return { text: typeof value.toString === "function" && String(value), own: Object.fromEntries(own) };
  }

  private digest(values: unknown[], hidden: unknown[] = []): string {
    const seen = { plain: new Map(), item: new Map() };
    const describe = (value: unknown, isItem = false): unknown => {
      this.described++;
      if (typeof value === "function") return ["function", value.name];
      if (typeof value !== "object" || value === null) return [typeof value, String(value)];
      if (value instanceof Date) return ["Date", value.getTime()];
      if (value instanceof URL || value instanceof RegExp) return ["text", String(value)];
      if (ArrayBuffer.isView(value)) return Buffer.from(value.buffer, value.byteOffset, value.byteLength).toString("hex");
      if (hidden.includes(value)) return "...";
      const met = isItem ? seen.item : seen.plain;
      if (met.has(value)) return met.get(value);
      met.set(value, met.size);
      if (Array.isArray(value) || value instanceof Set || value instanceof Map) {
        return ["list", Array.from(value as Iterable<unknown>, (each) => describe(each, true))];
      }
      const kind = (Object.getPrototypeOf(value) as object | null)?.constructor?.name ?? "Object";
      const parts = Object.entries(Object.getOwnPropertyDescriptors(value))
        .filter(([key]) => isItem || kind === "Object" || this.fields.includes(key))
        .map(([key, property]) => [key, describe(property.value, isItem && kind === "Object")]);
      return [kind, parts];
    };
    const text = JSON.stringify(values.map((value) => describe(value)));
    return createHash("sha256").update(text).digest("hex").slice(0, 32);
  }
}

function asArray(list: unknown): unknown[] {
  if (list === undefined || list === null) return [];
  if (!Array.isArray(list)) throw new Error("its results are not kept in an array");
  return list;
}

function copy(lists: unknown[][]): unknown[][] {
  return JSON.parse(JSON.stringify(lists)) as unknown[][];
}
