/**
 * Working memory for the making of one segment. Fresh memory costs a page fault for every 4 KiB, which for a build is
 * as much as the indexing itself, so each job of a thread uses the same. Pages that no job has reached take no room.
 */
const SCRATCH_BYTES = 64 * 1024 * 1024;
const ALIGNMENT = 16;

let memory: ArrayBuffer | undefined;
/** Outside a job, there is none left. */
let used = SCRATCH_BYTES;

/** What the job takes must not outlive it. */
export function withScratch<Result>(job: () => Result): Result {
  used = 0;
  try {
    return job();
  } finally {
    used = SCRATCH_BYTES;
  }
}

/** With any content. */
export function scratchBytes(length: number): Buffer {
  if (used + length >= SCRATCH_BYTES) return Buffer.allocUnsafeSlow(length);
  memory ??= new ArrayBuffer(SCRATCH_BYTES);
  const start = used;
  used += (length + ALIGNMENT - 1) & -ALIGNMENT;
  return Buffer.from(memory, start, length);
}

/** Zeros, after the values of `head`. */
export function scratchInts(length: number, head?: Int32Array): Int32Array {
  const { buffer, byteOffset } = scratchBytes(length * Int32Array.BYTES_PER_ELEMENT);
  const ints = new Int32Array(buffer, byteOffset, length);
  if (head) ints.set(head);
  return ints.fill(0, head?.length);
}
