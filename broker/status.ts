import type { ClusterStatus, HealthReport, PartitionStatus } from "../core/api.ts";
import type { Deadline } from "../core/deadline.ts";
import { ConcordError, hasCode } from "../core/errors.ts";
import type { CollectionReport, Layout } from "../core/partition.ts";
import type { LayoutView } from "./layouts/layout-view.ts";
import { partitionFailure } from "./partition-failure.ts";

export const STATUS_TIMEOUT_MS = 5000;
export const HEALTH_TIMEOUT_MS = 2000;

export async function statusOf(view: LayoutView, deadline: Deadline): Promise<Omit<ClusterStatus, "activity">> {
  const partitions = await partitionStatuses(view, deadline);
  view.catalog.checkInUse();
  const to = view.catalog.known.departure?.to;
  return { partitions, ...(to && { repartition: { partitions: to.partitions, backends: [...to.backends] } }) };
}

async function partitionStatuses({ layout, collections }: LayoutView, deadline: Deadline): Promise<PartitionStatus[]> {
  const reports = Promise.allSettled(layout.partitions.map((partition) => partition.status(deadline)));
  const known = await collections.list(deadline).catch(() => collections.known);
  return (await reports).map((report, partition): PartitionStatus => {
    const where = { partition, address: layout.address(partition), ...replicasOf(layout, partition) };
    if (report.status === "rejected") {
      return { ...where, up: false, error: ConcordError.from(report.reason).message, ...total([]), collections: [] };
    }
    const held = report.value.collections;
    const each = known.map(({ name, ref }) => ({ name, ...total(held.filter(({ id }) => id === ref.id)) }));
    return { ...where, up: true, ...total(held), collections: each };
  });
}

function replicasOf(layout: Layout, partition: number): Pick<PartitionStatus, "replicas"> {
  return layout.replicas ? { replicas: layout.replicas(partition) } : {};
}

function total(reports: readonly CollectionReport[]): Omit<CollectionReport, "id"> {
  const sum = (key: "documents" | "segments" | "diskBytes") => reports.reduce((sum, report) => sum + report[key], 0);
  const busy = reports.some((report) => report.busy);
  return { documents: sum("documents"), segments: sum("segments"), diskBytes: sum("diskBytes"), busy };
}

/** Throws, naming a partition, unless every one answers. */
export async function checkHealth({ layout, catalog }: LayoutView, deadline: Deadline): Promise<HealthReport> {
  const answering = (index: number) => layout.replicas?.(index).filter(({ up }) => up) ?? [];
  const tickets = layout.partitions.map(async (partition, index) => {
    // Searches go on during a failover, so a load balancer should not take the broker away.
    const roles = answering(index).map(({ role }) => role);
    if (roles.length > 0 && !roles.includes("primary")) return;
    await partition.ticket(deadline).catch((error) => {
      if (hasCode(error, "ABORTED") || answering(index).length === 0)
        throw partitionFailure(layout, index, error, "UNAVAILABLE");
    });
  });
  try {
    await Promise.all(tickets);
    if (catalog.known.revision === 0) await catalog.refresh(deadline);
  } catch (error) {
    // This is how an idle broker hears of a repartition, while the old backends are still there to tell it.
    await catalog.refresh(deadline).catch(() => {});
    throw error;
  }
  catalog.checkInUse();
  if (!layout.replicas) return { status: "ok" };
  const replicas = layout.partitions.map((_, partition) => {
    return { partition, up: answering(partition).length, total: layout.replicas?.(partition).length ?? 0 };
  });
  return { status: "ok", replicas };
}
