import { defineConfig } from "vitest/config";

/** These need other programs: grpcurl and Python's grpcio-tools, Chromium, or etcd. `vitest run --mode NAME` runs one. */
const APART = ["interop", "browser", "faults"];

export default defineConfig(({ mode }) => ({
  test: {
    include: [APART.includes(mode) ? `test/${mode}/*.test.ts` : `test/!(${APART.join("|")})/**/*.test.ts`],
    expect: { poll: { timeout: 20_000 } },
    // Only a guard against a hang: no test asserts speed.
    testTimeout: 120_000 * Math.max(1, Number(process.env.CONCORD_RUNS ?? 1)),
    hookTimeout: 120_000,
    maxWorkers: "100%",
    // A zone with an odd offset shows any date that is read by the machine's clock.
    env: { TZ: "Pacific/Chatham" },
  },
}));
