import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { LIMITS } from "../../core/limits.ts";
import { BLOCK_DOCS } from "../segment/blocks.ts";

/** Larger than any row. It stays in the processor's cache between the copy and the kernel, and one `peek` fills it. */
export const WINDOW_BYTES = 56 * 1024;
const SLOTS_AT = WINDOW_BYTES;
/** The longest query must end within the two pages that `scripts/build.mjs` gives the kernel. */
const QUERY_AT = SLOTS_AT + BLOCK_DOCS * Int32Array.BYTES_PER_ELEMENT;

interface Kernel {
  readonly memory: { readonly buffer: ArrayBuffer };
  dotProducts(query: number, dimensions: number, slots: number, count: number): void;
}

/** TypeScript declares this only among a browser's globals. */
declare const WebAssembly: {
  Module: new (bytes: Uint8Array) => object;
  Instance: new (module: object) => { readonly exports: Kernel };
};

/**
 * The kernel and its memory, through which rows pass on their way. WebAssembly memory cannot shrink, so no index
 * lives in it. Every search shares the one window, and leaves nothing there that it needs after a pause.
 */
export class ScanWindow {
  static #shared: ScanWindow | undefined;
  /** Two views of the rows. */
  readonly bytes: Uint8Array;
  readonly doubles: Float64Array;
  /** Before `multiply`, where rows start in `bytes`. After it, their dot products. */
  readonly slots: Int32Array;
  readonly #query: Int16Array;
  readonly #kernel: Kernel;

  private constructor() {
    const code = readFileSync(createRequire(import.meta.url).resolve("#vector-kernel"));
    this.#kernel = new WebAssembly.Instance(new WebAssembly.Module(code)).exports;
    const { memory } = this.#kernel;
    this.bytes = new Uint8Array(memory.buffer, 0, WINDOW_BYTES);
    this.doubles = new Float64Array(memory.buffer, 0, WINDOW_BYTES / Float64Array.BYTES_PER_ELEMENT);
    this.slots = new Int32Array(memory.buffer, SLOTS_AT, BLOCK_DOCS);
    this.#query = new Int16Array(memory.buffer, QUERY_AT, LIMITS.dimensions);
  }

  static get shared(): ScanWindow {
    ScanWindow.#shared ??= new ScanWindow();
    return ScanWindow.#shared;
  }

  multiply(query: Int16Array, count: number): void {
    this.#query.set(query);
    this.#kernel.dotProducts(QUERY_AT, query.length, SLOTS_AT, count);
  }
}
