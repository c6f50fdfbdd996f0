// AssemblyScript, which scripts/build.mjs compiles to WebAssembly. Every argument but the counts is an address.

/**
 * Replaces each of `count` addresses in `slots` by the dot product of the int8 codes there with the int16 `query`.
 * `dimensions` is a multiple of 16. Integer sums are exact in any order, and so the same on every processor.
 */
export function dotProducts(query: usize, dimensions: usize, slots: usize, count: usize): void {
  for (let slot = slots; slot < slots + (count << 2); slot += 4) {
    let codes = <usize>load<u32>(slot);
    let low = i32x4.splat(0);
    let high = i32x4.splat(0);
    for (let at = query; at < query + (dimensions << 1); at += 32, codes += 16) {
      low = i32x4.add(low, i32x4.dot_i16x8_s(v128.load8x8_s(codes), v128.load(at)));
      high = i32x4.add(high, i32x4.dot_i16x8_s(v128.load8x8_s(codes, 8), v128.load(at, 16)));
    }
    const four = i32x4.add(low, high);
    const two = i32x4.add(four, i32x4.shuffle(four, four, 2, 3, 0, 1));
    store<i32>(slot, i32x4.extract_lane(two, 0) + i32x4.extract_lane(two, 1));
  }
}
