import { createHash } from "node:crypto";
import { crc32 } from "node:zlib";
import { z } from "zod";
import type { SearchRequest } from "../../core/api.ts";
import { ConcordError, invalid, quote } from "../../core/errors.ts";
import type { RankedHit } from "../../core/hits.ts";
import type { Collection } from "../collections.ts";

const CHECKSUM_LENGTH = 8;

const state = z.object({
  collection: z.string(),
  /** A digest of everything that decides the ranking. */
  ranking: z.string(),
  versions: z.array(z.string().min(1)).optional(),
  after: z.object({ id: z.string(), score: z.number(), keys: z.array(z.string()), group: z.string() }).nullable(),
  offset: z.int().min(0),
});

type State = z.output<typeof state>;

/** A place in one ranking of one snapshot. It is all in the text, so any broker can go on from it. */
export class Cursor {
  /** Absent on the first page. */
  readonly versions: readonly string[] | undefined;
  readonly after: RankedHit | null;
  /** Takes the place of `after` with `collapse`: a partition cannot know which groups the others have shown. */
  readonly offset: number;

  private constructor(
    private readonly state: State,
    private readonly isCollapsed: boolean,
  ) {
    this.versions = state.versions;
    this.after = state.after;
    this.offset = state.offset;
  }

  static of(request: SearchRequest, { generation }: Collection, plannedRanking: unknown): Cursor {
    const { cursor, offset, limit, allowPartial, collapse, like } = request;
    if (offset) throw invalid("give cursor or offset, not both");
    if (limit === 0) throw invalid("cursor: a page needs a limit of at least 1");
    if (allowPartial)
      throw invalid("cursor: pages come from one snapshot of every partition, so allowPartial cannot apply");
    const ranking = digest([
      plannedRanking,
      collapse,
      like && [`${like.id}`, like.text, like.words, request.match ?? "any"],
    ]);
    const first = { collection: generation, ranking, after: null, offset: 0 };
    const given = cursor === "start" ? first : decode(cursor as string);
    if (given.collection !== generation) {
      throw new ConcordError(
        "FAILED_PRECONDITION",
        "cursor: it is from another collection, or one that was deleted or reindexed",
      );
    }
    if (given.ranking !== ranking) {
      throw invalid(
        "cursor: it belongs to a search with other words, vector, fusion, filters, fields, sort or synonyms",
      );
    }
    return new Cursor(given, collapse !== undefined);
  }

  next(versions: readonly string[], page: readonly RankedHit[]): string {
    const { id, score, keys } = page[page.length - 1];
    const place = this.isCollapsed ? { offset: this.offset + page.length } : { after: { id, score, keys, group: "" } };
    const json = JSON.stringify({ ...this.state, versions, ...place });
    return Buffer.from(checksumOf(json) + json).toString("base64url");
  }
}

function digest(value: unknown): string {
  return createHash("sha256").update(JSON.stringify(value)).digest("base64url").slice(0, 16);
}

/** Catches a cursor that was cut or changed on its way. */
function checksumOf(json: string): string {
  return crc32(json).toString(16).padStart(CHECKSUM_LENGTH, "0");
}

function decode(cursor: string): State {
  const text = Buffer.from(cursor, "base64url").toString();
  const json = text.slice(CHECKSUM_LENGTH);
  try {
    if (text.startsWith(checksumOf(json))) return state.parse(JSON.parse(json));
  } catch {
    // Refused below, like any other text.
  }
  throw invalid(`cursor: ${quote(cursor)} is neither "start" nor a nextCursor`);
}
