import { expect, test } from "vitest";
import { sum } from "../../tools/evaluation/statistics.ts";
import { project } from "../../tools/simulator/model/projection.ts";
import { QueueingModel } from "../../tools/simulator/model/queueing.ts";
import { archiveOf, layoutIn, range } from "./archives.ts";

/** A unit of work takes a millisecond, and nothing else takes any time to speak of. */
const COSTS = { search: 1e-6, brokerCall: 0, backendCall: 0, work: 1000, message: 0 };
const PLAIN = { brokers: 1, replicas: 1, slowdown: 1 };
const demand = (...work) => ({ work: Float64Array.from(work), calls: Float64Array.from(work, () => 2) });

test("one node with exponential service times is the M/M/1 queue of the textbooks", () => {
  const model = new QueueingModel(
    range(2000).map((at) => demand(-Math.log((at + 0.5) / 2000))),
    COSTS,
  );
  expect(model.saturation(PLAIN).rate).toBeCloseTo(1000, 0);
  // At half load, the time in the system is exponential with a mean of 2 ms.
  const { p50Ms, p99Ms } = model.latency(PLAIN, 500, 1);
  expect(Math.abs(p50Ms / (2 * Math.log(2)) - 1)).toBeLessThan(0.1);
  expect(Math.abs(p99Ms / (2 * Math.log(100)) - 1)).toBeLessThan(0.2);
  expect(model.latency(PLAIN, 1001, 1)).toBeUndefined();
});

test("a search waits for its slowest partition, and a replica relieves a slow node", () => {
  const model = new QueueingModel([demand(1, 2, 1)], COSTS);
  const [slow, relieved] = [
    { ...PLAIN, slowdown: 4 },
    { ...PLAIN, slowdown: 4, replicas: 2 },
  ];
  expect([PLAIN, slow, relieved].map((it) => model.saturation(it).rate)).toEqual([500, 125, 625]);
  expect(model.latency(PLAIN, 1, 1).p50Ms).toBeCloseTo(2);
  expect(model.latency(slow, 1, 1).p50Ms).toBeCloseTo(8);
  expect(model.latency(relieved, 100, 1).p99Ms).toBeLessThan(model.latency(slow, 100, 1).p99Ms / 3);
});

test("with many partitions the broker is the limit, and on one machine the cores are", () => {
  const model = new QueueingModel([demand(...Array(100).fill(1))], { ...COSTS, search: 1000, brokerCall: 20 });
  expect(model.saturation(PLAIN)).toEqual({ bottleneck: "broker", rate: 200 });
  expect(model.saturation({ ...PLAIN, brokers: 10 })).toEqual({ bottleneck: "partition", rate: 1000 });
  expect(model.saturation({ ...PLAIN, cores: 2.1 })).toEqual({ bottleneck: "cores", rate: 20 });
});

const archive = archiveOf(range(40).map((at) => ({ id: 2 * at, source: `s${at % 4}`, date: `${2000 + at}-01-01` })));

/** Two measured partitions, of which only the first worked. */
function projected(by, filtered, size, growth = 1) {
  const layout = layoutIn(archive, by);
  const partitions = [100, 0].map((postings) => ({ postingsOpened: 1e6, postings, blocks: 0, calls: 2 }));
  const trace = { partitions, fetches: 0, filtered: new Set(filtered) };
  return [...project({ layout, placement: layout.place(2) }, [trace], size, { growth, idStride: 2n })[0].work];
}

test("a modelled partition does its measured one's work, scaled by its documents", () => {
  expect(projected("date:date", ["date"], { documents: 40, partitions: 2 })).toEqual([100, 0]);
  expect(projected("date:date", ["date"], { documents: 8000, partitions: 4 })).toEqual([10_000, 10_000, 0, 0]);
  expect(projected("date:date", ["date"], { documents: 8000, partitions: 4 }, 0.5)).toEqual([1000, 1000, 0, 0]);
});

test("the model splits no value, and fills no partition that strided ids leave empty", () => {
  const size = { documents: 40, partitions: 8 };
  expect(projected("field:source", [], size).filter(Boolean)).toEqual([50, 50]);
  expect(projected("field:source", ["source"], size).filter(Boolean)).toEqual([50]);
  expect(projected("mod", [], size).filter(Boolean)).toEqual([25, 25, 25, 25]);
  expect(sum(projected("hash", [], size))).toBeCloseTo(100);
});

test("ids that spread over the measured partitions can all fall on one of the modelled ones", () => {
  const layout = layoutIn(archive, "mod");
  const partitions = range(3).map(() => ({ postingsOpened: 0, postings: 100, blocks: 0, calls: 2 }));
  const [{ work }] = project(
    { layout, placement: layout.place(3) },
    [{ partitions, fetches: 0, filtered: new Set() }],
    { documents: 120, partitions: 4 },
    { growth: 0.5, idStride: 4n },
  );
  // One index of nine times as many documents as a measured partition has.
  expect([...work].map(Math.round)).toEqual([300, 0, 0, 0]);
});
