import { expect } from "vitest";
import { BODY_ONLY, createCollection, numbered } from "../documents.ts";
import { eventually } from "../processes.ts";
import type { Defer } from "../scratch.ts";
import { ReplicatedCluster } from "./replicated-cluster.ts";

export const DOCUMENTS = numbered(200, (id) => ({ body: `cocoa ${"bean ".repeat(id % 4)}` }));

/** With one collection of `DOCUMENTS`. `replicas` are partition 0's, the primary first. */
export async function startStocked(options, defer: Defer) {
  const cluster = await ReplicatedCluster.start(options, defer);
  const collection = await createCollection(cluster.broker, BODY_ONLY, DOCUMENTS);
  return { cluster, collection, replicas: await cluster.inSync() };
}

export function untilLogged(backend, words: string) {
  return eventually(async () => expect(backend.logged.join("\n")).toContain(words));
}
