import type { Schema } from "../../core/schema.ts";
import { TaskQueue } from "../../core/task-queue.ts";
import { Deletions } from "../segment/deletions.ts";
import { Segment } from "../segment/segment.ts";
import type { SegmentCache } from "../segment/segment-cache.ts";
import { aligned, bytesOf } from "../storage/bytes.ts";
import { type Directory, readRange } from "../storage/directory.ts";
import { damaged } from "../storage/format.ts";
import { readSealed, readSealedJson, seal, writeSealedJson } from "../storage/sealed-bytes.ts";
import { WriteLog } from "../storage/write-log.ts";
import { type Changes, decodeChanges, encodeChanges, encodedSize } from "./changes.ts";
import { SegmentView, type Snapshot } from "./snapshot.ts";

/** Names a collection's files. Replaying its logs over its segments gives every acknowledged write. */
interface Manifest {
  readonly nextNumber: number;
  readonly segments: readonly { readonly file: string; readonly bytes: number; readonly deletions?: string }[];
  readonly logs: readonly string[];
}

/** A collection on disk. Files become part of it only when a new manifest replaces the old. */
export class CollectionFiles {
  /** Appends and the switch to a new log take turns. */
  readonly #logTurns = new TaskQueue();
  readonly #segmentNames = new WeakMap<Segment, string>();
  #manifest: Manifest;
  #nextNumber: number;
  #log!: WriteLog;
  #olderLogBytes = 0;

  private constructor(
    private readonly directory: Directory,
    private readonly collectionId: string,
    manifest: Manifest,
  ) {
    this.#manifest = manifest;
    this.#nextNumber = manifest.nextNumber;
  }

  static async create(directory: Directory, collectionId: string): Promise<void> {
    const files = new CollectionFiles(directory, collectionId, { nextNumber: 0, segments: [], logs: [] });
    await (await files.#addLog()).close();
  }

  static async open(
    directory: Directory,
    collectionId: string,
    schema: Schema,
    cache: SegmentCache,
  ): Promise<{ files: CollectionFiles; views: SegmentView[]; logged: Changes }> {
    const manifest = readSealedJson<Manifest>(directory, `${collectionId}.manifest`);
    const files = new CollectionFiles(directory, collectionId, manifest);
    const views = manifest.segments.map((entry) => files.#openSegment(entry, schema, cache));
    const logged: Changes = new Map();
    for (const name of manifest.logs) {
      await files.#useLog(await WriteLog.open(directory, name, (record) => decodeChanges(record, logged)));
    }
    await files.#removeUnlisted();
    return { files, views, logged };
  }

  /** The size of the writes that are only in logs. */
  get logBytes(): number {
    return this.#olderLogBytes + this.#log.recordBytes;
  }

  get diskBytes(): number {
    return this.#manifest.segments.reduce((sum, { bytes }) => sum + bytes, this.logBytes);
  }

  /** Calls `onDurable` before the log can be switched, so a switch never strands a change. */
  append(changes: Changes, onDurable: () => void): Promise<void> {
    return this.#logTurns.run(() =>
      this.#log.append(encodedSize(changes), (output) => encodeChanges(changes, output)).then(onDurable),
    );
  }

  /** Sends later appends to a new log. Neither this nor `commit` may overlap another call of either. */
  async switchLog(): Promise<void> {
    if (this.#log.recordBytes === 0) return;
    const log = await this.#addLog();
    await this.#logTurns.run(() => this.#useLog(log));
  }

  /** Stores a snapshot. With `dropOlderLogs`, it must hold every change from before the last `switchLog`. */
  async commit(snapshot: Snapshot, dropOlderLogs: boolean): Promise<void> {
    snapshot.retain();
    try {
      const segments: Manifest["segments"][number][] = [];
      for (const view of snapshot.views) segments.push(await this.#storeSegment(view));
      await this.#writeManifest(segments, dropOlderLogs ? this.#manifest.logs.slice(-1) : this.#manifest.logs);
      if (dropOlderLogs) this.#olderLogBytes = 0;
      await this.#removeUnlisted();
    } finally {
      snapshot.release();
    }
  }

  close(): Promise<void> {
    return this.#logTurns.run(() => this.#log.close());
  }

  #newName(kind: string): string {
    return `${this.collectionId}.${this.#nextNumber++}.${kind}`;
  }

  async #addLog(): Promise<WriteLog> {
    const name = this.#newName("log");
    const log = await WriteLog.create(this.directory, name);
    try {
      await this.#writeManifest(this.#manifest.segments, [...this.#manifest.logs, name]);
    } catch (error) {
      await log.close();
      throw error;
    }
    return log;
  }

  async #useLog(log: WriteLog): Promise<void> {
    const previous: WriteLog | undefined = this.#log;
    this.#log = log;
    this.#olderLogBytes += previous?.recordBytes ?? 0;
    await previous?.close();
  }

  #openSegment(entry: Manifest["segments"][number], schema: Schema, cache: SegmentCache): SegmentView {
    const file = this.directory.open(entry.file);
    const { path, size } = file.source;
    if (size !== entry.bytes) throw damaged(path, `it has ${size} bytes and should have ${entry.bytes}`);
    const view = SegmentView.of(new Segment(file, cache), schema);
    this.#segmentNames.set(view.segment, entry.file);
    if (!entry.deletions) return view;
    const bits = new Int32Array(aligned(readSealed(this.directory, entry.deletions)));
    return view.without(new Deletions(bits).since(view.deletions));
  }

  async #storeSegment({ segment, deletions }: SegmentView): Promise<Manifest["segments"][number]> {
    const bytes = segment.source.size;
    let file = this.#segmentNames.get(segment);
    if (file === undefined) {
      file = this.#newName("segment");
      await this.directory.writeAtomically(file, readRange(segment.source, 0, bytes));
      segment.moveTo(this.directory.open(file));
      this.#segmentNames.set(segment, file);
    }
    if (deletions.count === 0) return { file, bytes };
    const name = `${file}.${deletions.count}.deleted`;
    if (!this.#manifest.segments.some((entry) => entry.deletions === name)) {
      await this.directory.writeAtomically(name, seal(bytesOf(deletions.bits)));
    }
    return { file, bytes, deletions: name };
  }

  async #writeManifest(segments: Manifest["segments"], logs: readonly string[]): Promise<void> {
    const manifest = { nextNumber: this.#nextNumber, segments, logs };
    await writeSealedJson(this.directory, `${this.collectionId}.manifest`, manifest);
    this.#manifest = manifest;
  }

  async #removeUnlisted(): Promise<void> {
    const { segments, logs } = this.#manifest;
    const listed = [`${this.collectionId}.manifest`, ...logs, ...segments.flatMap((it) => [it.file, it.deletions])];
    for (const name of await this.directory.list()) {
      if (name.startsWith(`${this.collectionId}.`) && !listed.includes(name)) await this.directory.remove(name);
    }
  }
}
