import { beforeAll, describe, expect, onTestFinished, test, vi } from "vitest";
import { Broker } from "../../broker/broker.ts";
import { sum } from "../../tools/evaluation/statistics.ts";
import { driftOf } from "../../tools/simulator/ranking-drift.ts";
import type { Simulation } from "../../tools/simulator/simulate.ts";
import { syntheticNews } from "../../tools/simulator/synthetic-news.ts";
import { localCluster } from "../support/local-clusters.ts";
import { archiveOf, range, simulated } from "./archives.ts";

describe("three months of news on three partitions", () => {
  const news = syntheticNews({ documents: 15_000, months: 3, seed: 1 });
  let simulation: Simulation;
  beforeAll(async () => {
    const options = { filterOn: ["date", "source"], samples: 200, model: { partitions: [30] } };
    simulation = await simulated(news, "mod,date:date,field:source", options);
  });
  const layout = (name) => simulation.layouts.find(({ by }) => by === name);
  const filtering = (name, field) => layout(name).byFilter.find(({ filteredOn }) => filteredOn.join() === field);

  test.each([
    ["date:date", "date"],
    ["field:source", "source"],
  ])("under %s, one partition does all of a query on one %s, which mod shares out", (by, field) => {
    expect(filtering(by, field).speedup).toBe(1);
    expect(filtering(by, field).idle).toBeCloseTo(2 / 3);
    expect(filtering("mod", field).speedup).toBeGreaterThanOrEqual(2.7);
    expect(filtering("mod", field).idle).toBe(0);
    expect(simulation.recommendation).toContainEqual(
      expect.stringContaining(`With ${by}, a search that filters on ${field} has a speedup of only 1.0`),
    );
    expect(simulation.recommendation[0]).toMatch(/^Use mod/);
  });

  test("the work is what a cluster's own explain reports", async () => {
    const cluster = await localCluster({ partitions: 3 });
    await cluster.broker.putCollection("news", news.schema.definition);
    await cluster.broker.writeDocuments("news", Buffer.from(news.documents.map(({ json }) => json).join("\n")));
    await cluster.compact();
    const { byQuery, speedup } = layout("mod");
    let compared = 0;
    for (const [at, request] of simulation.queries.entries()) {
      const { explain } = await cluster.broker.search("news", {
        ...request,
        disable: ["cached-statistics"],
        explain: true,
        select: [],
      });
      // Three reads are the statistics, the search, and explaining the hits, which opens the lists once more.
      const { partitions } = explain;
      if (partitions.some(({ reads }) => reads !== 3)) continue;
      expect(byQuery[at]).toEqual(partitions.map((it) => it.postingsOpened / 2 + it.postings + 32 * it.blocksRead));
      compared++;
    }
    expect(compared).toBeGreaterThan(100);
    expect(speedup).toBe(sum(byQuery.flat()) / sum(byQuery.map((row) => Math.max(...row))));
  });

  test("with the lists cached, partitions help less, and the advice says so", () => {
    const { cached, gain } = layout("mod");
    expect(cached.gain).toBeLessThan(gain);
    expect(simulation.recommendation[0]).toContain(`(${cached.speedup.toFixed(1)} and`);
  });

  test("global statistics give one index's ranking, and each partition's own do not", () => {
    for (const { identical, overlap, correlation, worst } of simulation.layouts) {
      expect([identical.global, overlap.global, correlation.global]).toEqual([1, 1, 1]);
      expect(identical.local).toBeLessThan(0.9);
      expect(worst[0].local).not.toEqual(worst[0].oneIndex);
    }
    expect(layout("field:source").overlap.local).toBeLessThan(layout("mod").overlap.local);
  });

  test("in the model, more partitions than sources help mod and not field:source", () => {
    const [mod, , source] = simulation.model.forecasts;
    expect(simulation.model.growth).toBeGreaterThan(0);
    expect(simulation.model.growth).toBeLessThan(1);
    expect(source.healthy.saturationRate).toBeLessThan(mod.healthy.saturationRate / 2);
    expect(source.healthy.p99Ms).toBeGreaterThan(mod.healthy.p99Ms * 2);
  });
});

const twins = range(60).map((at) => ({
  id: 1000 - at,
  title: "cocoa export",
  source: `s${at % 5}`,
  date: `2009-0${1 + (at % 3)}-15`,
  place: [1, at],
}));
const EVERY_LAYOUT = "mod,hash,digest,date:date,field:source";

test("documents keep their ids in every layout, so ties and look-ups by id are as in one index", async () => {
  const fields = { ...archiveOf([]).schema.definition.fields, place: { type: "vector", dimensions: 2 } };
  const log = [
    { query: "cocoa", highlight: ["title"], facets: [{ field: "source" }], cursor: "from another cluster" },
    { like: { id: 993 } },
    { vector: { field: "place", id: 986 } },
    { filter: "source:s1", sort: [{ field: "date" }], limit: 3, offset: 2 },
  ];
  const { layouts, warnings, groups } = await simulated(archiveOf(twins, fields), EVERY_LAYOUT, {
    log,
    partitions: [2, 5],
  });
  expect(warnings).toEqual([expect.stringContaining('"date" has 3 values, too few to fill 5 partitions')]);
  expect(layouts.map(({ identical }) => identical.global)).toEqual(Array(10).fill(1));
  expect(layouts.every(({ byQuery }) => byQuery.every((row) => sum(row) > 0))).toBe(true);
  expect(groups).toEqual([
    { filteredOn: [], queries: [0, 1, 2] },
    { filteredOn: ["source"], queries: [3] },
  ]);
});

test("a broker that ranked wrongly would be caught", async () => {
  const search = Broker.prototype.search;
  let answers = 0;
  // Only the first top ten, which is one index's, keeps its order.
  const spy = vi.spyOn(Broker.prototype, "search").mockImplementation(async function (collection, request) {
    const answer = await search.call(this, collection, request);
    return request.limit === 10 && answers++ > 0 ? { ...answer, hits: answer.hits.toReversed() } : answer;
  });
  onTestFinished(() => spy.mockRestore());
  const { layouts, recommendation } = await simulated(archiveOf(twins), "mod", { log: [{ query: "cocoa" }] });
  expect([layouts[0].identical.global, layouts[0].correlation.global]).toEqual([0, -1]);
  expect(recommendation.at(-1)).toContain("That is a bug");
});

test("a layout is not blamed for queries that mod shares out no better", async () => {
  const documents = range(60).map((id) => ({ id, title: "cocoa", source: `s${id}` }));
  const log = [...Array(20).fill({ query: "cocoa" }), { query: "cocoa", filter: "source:s7" }];
  const { layouts, recommendation } = await simulated(archiveOf(documents), "mod,field:source", { log });
  expect(layouts.map(({ byFilter }) => byFilter.map(({ speedup }) => speedup))).toEqual(Array(2).fill([3, 1]));
  expect(recommendation).toContainEqual(expect.stringMatching(/^field:source has a speedup of [23]/));
});

test("a few documents do not make a billion look cheap", async () => {
  const { model } = await simulated(archiveOf(twins), "mod", { samples: 3, model: { partitions: [10] } });
  expect(model.growth).toBe(1);
  expect(model.forecasts[0].healthy.p50Ms).toBeGreaterThan(100);
});

test("on one partition, its own statistics are one index's, for every kind of term", async () => {
  const log = ['"the of"', "coc* export^2", "harvset~1 title:bank"].map((query) => ({ query }));
  const { layouts } = await simulated(syntheticNews({ documents: 300, months: 3, seed: 2 }), "mod", {
    log,
    partitions: [1],
  });
  expect(layouts[0]).toMatchObject({ speedup: 1, gain: 1, totalWork: 1, identical: { global: 1, local: 1 } });
});

test("refused queries are left out, and queries that do no work divide nothing by zero", async () => {
  const log = [{ filter: "colour:red" }, { query: "nowhere" }];
  const simulation = await simulated(archiveOf(twins), "mod", { log, model: { partitions: [10] } });
  expect(simulation.warnings).toEqual([
    expect.stringMatching(/^1 of the queries cannot be run.*colour:red.*unknown field "colour"/),
    expect.stringMatching(/^No document matches 1 of/),
    expect.stringMatching(/^Fewer than 5,000 documents/),
  ]);
  expect(simulation.recommendation).toEqual([expect.stringMatching(/^These queries read nothing/)]);
  expect(JSON.stringify(simulation)).not.toContain("null");
  await expect(simulated(archiveOf(twins), "mod", { log: log.slice(0, 1) })).rejects.toThrow("every query is refused");
});

test.each([
  ["abc", "abc", { identical: 1, overlap: 1, correlation: 1 }],
  ["", "", { identical: 1, overlap: 1, correlation: 1 }],
  ["cba", "abc", { identical: 0, overlap: 1, correlation: -1 }],
  ["bacd", "abcd", { identical: 0, overlap: 1, correlation: 4 / 6 }],
  ["abd", "abc", { identical: 0, overlap: 2 / 3, correlation: 4 / 6 }],
  ["cd", "ab", { identical: 0, overlap: 0, correlation: -4 / 5 }],
])("the drift of %j from %j", (found, expected, drift) => {
  expect(driftOf([...found], [...expected])).toEqual(drift);
});
