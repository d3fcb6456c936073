// Lets a loop continue after an interruption. Added by `ax-audit fix`, and yours to edit.
//
// Progress is one JSON file per run, in $CHECKPOINT_DIR or ./.checkpoints. Delete the file to start over.
// Trouble with a checkpoint never stops the loop: it logs one warning and goes on without.

/// <reference types="node" />
import { createHash } from "node:crypto";
import { existsSync, mkdirSync, readFileSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { dirname, resolve } from "node:path";
import { isDeepStrictEqual } from "node:util";

const VERSION = 1;

type Steps = Record<string, unknown[][]>;
type Key = { items?: unknown; inputs?: unknown[]; fields?: string[] };

/**
 * The progress of one loop, which only a run with the same name, items and inputs resumes.
 * Plain data counts by value. Any other object counts by its class and those of its properties named in `fields`.
 */
export class Checkpoint {
  private readonly name: string;
  private readonly inputs: unknown[];
  private readonly fields: string[];
  private path = "";
  private active = true;
  private done: Steps = {};
  private step = "";
  private item: unknown;
  private lists: unknown[][] = [];
  private sizes: number[] = [];
  private before = "";

  constructor(name: string, { items, inputs = [], fields = [] }: Key = {}) {
    this.name = name;
    this.inputs = [items, ...inputs];
    this.fields = fields;
    try {
      const folder = process.env["CHECKPOINT_DIR"] || ".checkpoints";
      this.path = resolve(folder, `${this.digest([name, ...this.inputs])}.json`);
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
      const draft = `${this.path}.${process.pid}.tmp`;
      mkdirSync(dirname(this.path), { recursive: true, mode: 0o700 });
      writeFileSync(draft, JSON.stringify({ version: VERSION, name: this.name, done: this.done }));
      renameSync(draft, this.path);
    } catch (error) {
      this.giveUp(error);
    }
  }

  /** Forgets the run, so that the next one starts from the beginning. */
  clear(): void {
    try {
      rmSync(this.path);
    } catch {
      // Nothing was saved.
    }
  }

  private load(): Steps {
    if (!existsSync(this.path)) return {};
    const text = readFileSync(this.path, "utf8");
    try {
      const state = JSON.parse(text) as { version: number; done: Steps };
      const isWhole = Object.values(state.done).every((step) => step.every(Array.isArray));
      if (state.version === VERSION && isWhole) return { ...state.done };
    } catch {
      // Reported below.
    }
    console.warn(`${this.name} starts over: ${this.path} is damaged or of another version`);
    return {};
  }

  private giveUp(error: unknown): void {
    console.warn(`${this.name} runs without a checkpoint: ${error instanceof Error ? error.message : String(error)}`);
    this.active = false;
    this.clear();
  }

  /** A digest of all that a step must leave as it was. */
  private surroundings(lists: unknown[]): string {
    const kept = lists.map((list, index) => asArray(list).slice(0, this.sizes[index]));
    return this.digest([...this.inputs, [this.item], kept], this.lists);
  }

  private digest(values: unknown[], hidden: unknown[] = []): string {
    const seen = { plain: new Map(), item: new Map() };
    const describe = (value: unknown, isItem = false): unknown => {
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
