import type { Explanation, ScorePart } from "../../core/api.ts";
import { search } from "../broker/calls.ts";
import { useAnswer } from "../broker/use-answer.ts";
import type { Roles } from "../collection/roles.ts";
import type { PageState } from "../navigation/page-state.ts";
import { Failure } from "../parts/failure.tsx";
import { formatNumber } from "../parts/format.ts";
import { Table } from "../parts/table.tsx";
import { ranking } from "../search/requests.ts";

export function WhyThisRank({ id, roles, searched }: { id: string; roles: Roles; searched: PageState }) {
  const request = { ...ranking(searched, roles), select: [], explain: true };
  const { value, error, retry } = useAnswer(request, (signal) => search(roles.collection, request, signal));
  if (error) return <Failure error={error} onRetry={retry} />;
  if (!value?.explain) return null;
  const hit = value.hits.find((other) => other.id === id);
  if (!hit) return <p class="why">The collection has changed, and this document is no longer on this page.</p>;
  const parts = hit.explanation ?? [];
  return (
    <section class="why" aria-label="Why this rank">
      <p>
        Its score is <strong title={`${hit.score}`}>{formatNumber(hit.score, 3)}</strong>.{" "}
        {request.vector
          ? "That is how similar its vector is to the other document's: higher is nearer."
          : parts.length === 0
            ? "It matches without any word that scores."
            : "A word adds more when it is rare, when it is repeated, and when its field is short."}
        {request.sort && " The results are sorted, so the score only settles ties."}
      </p>
      {parts.length > 0 && <ScoreParts parts={parts} score={hit.score} />}
      {parts.length > 0 && <Shares parts={parts} explanation={value.explain} />}
    </section>
  );
}

function Term({ field, term }: { field: string; term: string }) {
  return (
    <>
      <bdi>{term}</bdi> <span class="count">in {field}</span>
    </>
  );
}

function ScoreParts({ parts, score }: { parts: readonly ScorePart[]; score: number }) {
  const rows = parts.map((part) => [
    <Term {...part} />,
    <>
      <meter value={part.score} max={score} aria-label="Share of the score" /> {formatNumber(part.score, 3)}
    </>,
    formatNumber(part.idf, 2),
    formatNumber(part.tf),
    `${formatNumber(part.length)} (${formatNumber(part.averageLength, 1)})`,
    formatNumber(part.boost, Number.isInteger(part.boost) ? 0 : 2),
  ]);
  const columns = ["Term", "Adds", "Rarity (idf)", "Times", "Length (mean)", "Weight"];
  return <Table caption="The parts of the score" columns={columns} rows={rows} />;
}

function Shares({ parts, explanation }: { parts: readonly ScorePart[]; explanation: Explanation }) {
  // A phrase has no statistics of its own, only those of its words.
  const isUsed = ({ field, term }: { field: string; term: string }) =>
    parts.some((part) => part.field === field && (part.term === term || part.term.split(/[" ]/).includes(term)));
  const share = ({ frequency, documents }: { frequency: number; documents: number }) => (
    <>
      {formatNumber(frequency)} <span class="count">of {formatNumber(documents)}</span>
    </>
  );
  return (
    <Table
      caption="Documents with each term. Every partition ranks by the sum, as one index would."
      columns={["Term", ...explanation.partitions.map(({ partition }) => `Partition ${partition}`), "Sum"]}
      rows={explanation.statistics
        .filter(isUsed)
        .map((all) => [<Term {...all} />, ...all.partitions.map(share), share(all)])}
    />
  );
}
