import type { ClusterStatus, PartitionStatus } from "../../../core/api.ts";
import { ConcordError } from "../../../core/errors.ts";
import { formatBytes } from "../../../core/limits.ts";
import { connectBroker } from "../../program/connect-broker.ts";
import type { ClientFlags } from "../../program/flags.ts";
import { formatCount, print, table } from "../../program/terminal.ts";

type Usage = Pick<PartitionStatus, "documents" | "segments" | "diskBytes">;

const USAGE_HEADINGS = ["documents", "segments", "disk"];

export async function run(flags: ClientFlags): Promise<void> {
  const status = await connectBroker(flags).status();
  const down = status.partitions.filter(({ up }) => !up);
  if (flags.json) print(JSON.stringify(status));
  else print(...partitionTable(status), ...replicaTable(status), ...(down.length === 0 ? collectionTable(status) : []));
  if (status.repartition && !flags.json) {
    print(
      "",
      `A repartition to ${formatCount(status.repartition.partitions, "partition")} is under way, or was interrupted.`,
    );
  }
  if (down.length === 0) return;
  const reasons = down.map(({ partition, error }) => error ?? `partition ${partition} is down`);
  throw new ConcordError("UNAVAILABLE", reasons.join("; "));
}

function partitionTable({ partitions }: ClusterStatus): string[] {
  const rows = partitions.map((status) => [
    String(status.partition),
    status.address,
    ...(status.up ? [status.busy ? "busy" : "up", ...usageCells([status])] : ["down", "", "", ""]),
  ]);
  return table([["partition", "address", "state", ...USAGE_HEADINGS], ...rows]);
}

function replicaTable({ partitions }: ClusterStatus): string[] {
  const rows = partitions.flatMap(({ partition, replicas = [] }) =>
    replicas.map(({ address, role, error }) => [String(partition), address, role, error ?? "up"]),
  );
  return rows.length > 0 ? ["", ...table([["partition", "replica", "role", "state"], ...rows])] : [];
}

function collectionTable({ partitions }: ClusterStatus): string[] {
  const shares = partitions.flatMap(({ collections }) => collections);
  const names = [...new Set(shares.map(({ name }) => name))].sort();
  const rows = names.map((name) => [name, ...usageCells(shares.filter((share) => share.name === name))]);
  return ["", ...(rows.length > 0 ? table([["collection", ...USAGE_HEADINGS], ...rows]) : ["No collections."])];
}

function usageCells(shares: readonly Usage[]): string[] {
  const sum = (key: keyof Usage) => shares.reduce((total, share) => total + share[key], 0);
  return [formatCount(sum("documents")), formatCount(sum("segments")), formatBytes(sum("diskBytes"))];
}
