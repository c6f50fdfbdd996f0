/** A news archive in which subjects come and go by the month, and each source has its own beat and length. */
import { Schema } from "../../core/schema.ts";
import { SeededRandom } from "../evaluation/seeded-random.ts";
import type { Archive } from "./archive.ts";

const FIRST_YEAR = 2009;
const SOURCES = "Wire Courier Ledger Herald Gazette Tribune Observer Dispatch Bulletin Sentinel Beacon Echo".split(" ");
const SUBJECTS = [
  "harvest cocoa coffee wheat drought farmers export crop",
  "election ballot candidate voters campaign senate poll debate",
  "bank rates inflation lending bonds deficit currency credit",
  "storm flood rescue coast damage forecast winds shelter",
  "league final coach striker season injury transfer title",
  "crude pipeline barrel refinery output tanker cartel fuel",
  "vaccine outbreak hospital virus trial doctors patients clinic",
  "court verdict appeal judge fraud witness jury sentence",
  "merger shares takeover profit board dividend stake investors",
  "strike union wages factory workers talks layoffs pension",
].map((words) => words.split(" "));
const COMMON = `the of to and in said for on that with from year after government people would week report officials
  market state company country first city percent president national group public plan million minister world local
  major early growth policy prices support leaders record region program month industry council trade change`.split(
  /\s+/,
);
const SYLLABLES = "ba den fi gor hal ka lin mo nar os pel ri san tu ver wen".split(" ");
const VOCABULARY_SIZE = 20_000;

const schema = new Schema({
  fields: { title: { type: "text" }, body: { type: "text" }, source: { type: "keyword" }, date: { type: "date" } },
});

export interface NewsOptions {
  readonly documents: number;
  readonly months: number;
  readonly seed: number;
}

/** Every month has as many stories as any other, and ids count up with time. */
export function syntheticNews({ documents, months, seed }: NewsOptions): Archive {
  const random = new SeededRandom(seed);
  const vocabulary = Array.from({ length: VOCABULARY_SIZE }, (_, rank) => COMMON[rank] ?? inventedWord(rank));
  /** By Zipf's law. */
  const rankBelow = (count: number) => Math.floor((count + 1) ** random.fraction()) - 1;

  const story = (index: number) => {
    const elapsed = (index * months) / documents;
    const month = Math.floor(elapsed);
    const [start, end] = [Date.UTC(FIRST_YEAR, month), Date.UTC(FIRST_YEAR, month + 1)];
    const source = rankBelow(SOURCES.length);
    const favourite = random.oneIn(3) ? source : 3 * month;
    const subject = SUBJECTS[(favourite + rankBelow(SUBJECTS.length)) % SUBJECTS.length];
    const word = (subjectOneIn: number) =>
      random.oneIn(subjectOneIn) ? subject[rankBelow(subject.length)] : vocabulary[rankBelow(VOCABULARY_SIZE)];
    const words = (count: number, subjectOneIn: number) =>
      Array.from({ length: count }, () => word(subjectOneIn)).join(" ");
    return {
      id: String(index + 1),
      date: new Date(start + Math.floor((elapsed - month) * (end - start))).toISOString(),
      source: SOURCES[source],
      title: words(random.integer(4, 8), 2),
      body: words(random.integer(15, 45 + 5 * source), 5),
    };
  };
  const stories = Array.from({ length: documents }, (_, index) => story(index));
  return { schema, documents: stories.map((it) => ({ id: it.id, json: Buffer.from(JSON.stringify(it)) })) };
}

function inventedWord(rank: number): string {
  return Array.from(
    rank.toString(SYLLABLES.length),
    (digit) => SYLLABLES[Number.parseInt(digit, SYLLABLES.length)],
  ).join("");
}
