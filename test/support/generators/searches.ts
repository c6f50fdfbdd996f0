/** Random searches over `FULL_STORIES`, in the whole query syntax and with every result feature. */
import * as fc from "fast-check";
import type { Clause, Node, Search } from "../oracle/query-tree.ts";
import { boost, given, match, often, sometimes } from "./choices.ts";
import { queryTrees } from "./query-trees.ts";
import { resultFeatures } from "./result-features.ts";
import { AUTHORS, PERIODS, PLACES, sentence, TEXT_FIELDS, TIMES, WORDS, ZONES, zipfian } from "./stories.ts";

const node = (kind: string, members: Record<string, fc.Arbitrary<unknown>>) =>
  fc.record({ kind: fc.constant(kind), ...members }, { noNullPrototype: true }) as unknown as fc.Arbitrary<Node>;
const inField = (field: fc.Arbitrary<string | undefined>, inner: fc.Arbitrary<Node>) =>
  fc.tuple(field, inner).map(([field, inner]) => ({ ...inner, field }) as Node);

const weight = fc.constantFrom(1, 2, 0.1, 1 / 3, 7.7, 0);

function textAtom(word: fc.Arbitrary<string>) {
  const token = word.filter((text) => !/[-.]/.test(text));
  const pattern = fc.tuple(token, fc.integer({ min: 1, max: 4 }), fc.nat(4)).map(([text, length, shape]) => {
    const letters = [...text];
    const [head, tail] = [letters.slice(0, length).join(""), letters.slice(-length).join("")];
    return [`${head}*`, `${head}*`, `*${tail}`, `*${head}*`, `${letters[0]}*${tail}`][shape];
  });
  return fc.oneof(
    often(10, node("word", { text: word, boost })),
    often(1, node("word", { text: fc.constant("absent"), boost })),
    often(3, node("phrase", { text: sentence(word, 1, 3), slop: sometimes(2, fc.nat(4)), boost })),
    often(2, node("wildcard", { pattern, boost })),
    often(2, node("fuzzy", { text: token, distance: fc.constantFrom(1, 1, 2, undefined), boost })),
  );
}

function equalTo(values: string[]) {
  const text = fc.constantFrom(...values);
  return fc.oneof(node("word", { text }), node("phrase", { text }));
}

function ordered(values: string[]) {
  const value = fc.constantFrom(...values);
  const bound = fc.option(fc.record({ value, included: fc.boolean() }), { nil: undefined });
  return fc.oneof(
    node("range", { from: bound, to: bound }),
    node("comparison", { operator: fc.constantFrom("<", "<=", ">", ">="), value }),
  );
}

const numbers = ["0", "1", "2.5", "5", "10", "10.25", "-3", "100", "1e21"];
const instants = TIMES.filter((time) => time.endsWith("Z"));
const place = fc.oneof(equalTo(PLACES), node("wildcard", { pattern: fc.constantFrom("u*", "*a", "ivory c*", "U*") }));
const wholeAuthor = fc.oneof(equalTo(AUTHORS), node("wildcard", { pattern: fc.constantFrom("Fox*", "*News") }));

const valueAtom = fc.oneof(
  often(3, inField(fc.constant("places"), place)),
  inField(fc.constant("places"), ordered(["ghana", "h", "uk", "UK", "ｚ"])),
  inField(
    fc.constant("places"),
    fc
      .array(place, { minLength: 2, maxLength: 3 })
      .map((operands): Node => ({ kind: "group", clauses: [{ sign: "", node: { kind: "or", operands } }] })),
  ),
  often(2, inField(fc.constant("price"), fc.oneof(equalTo(numbers), ordered(numbers)))),
  inField(fc.constant("urgent"), equalTo(["true", "false"])),
  often(2, inField(fc.constant("date"), fc.oneof(equalTo(PERIODS), ordered(PERIODS)))),
  // Only a field without bare days is compared with times of day: the interface does not order the two.
  inField(fc.constant("updated"), ordered([...PERIODS, ...instants])),
  inField(fc.constantFrom("title", "author", "places", "price", "urgent", "date"), node("exists", {})),
);

function clauses(inner: fc.Arbitrary<Node>, maxLength: number): fc.Arbitrary<Clause[]> {
  const sign = fc.constantFrom("", "", "", "", "", "", "+", "-");
  return fc.array(fc.record({ sign, node: inner }, { noNullPrototype: true }), { minLength: 1, maxLength });
}

function tree(atom: fc.Arbitrary<Node>, depth: number): fc.Arbitrary<Node> {
  if (depth === 0) return atom;
  const inner = tree(atom, depth - 1);
  const operands = fc.array(inner, { minLength: 2, maxLength: 3 });
  return fc.oneof(
    often(12, atom),
    often(2, node("group", { clauses: clauses(inner, 3), boost })),
    often(2, node("or", { operands })),
    often(2, node("and", { operands })),
    often(1, node("not", { operand: inner })),
  );
}

export function filters(words = WORDS) {
  const text = textAtom(zipfian(words));
  const atom = fc.oneof(
    often(6, valueAtom),
    inField(fc.constant("author"), wholeAuthor),
    inTextField(text, "title", "body", "summary"),
  );
  return fc.oneof(often(3, clauses(tree(atom, 1), 2)), queryTrees(words, true));
}

function inTextField(text: fc.Arbitrary<Node>, ...names: string[]) {
  return inField(
    fc.constantFrom(...names),
    fc.oneof(often(3, text), node("group", { clauses: clauses(text, 3), boost })),
  );
}

export function searches(words = WORDS, maxLimit = 30): fc.Arbitrary<Search> {
  const word = zipfian(words);
  const text = textAtom(word);
  const queryAtom = fc.oneof(often(7, text), often(2, inTextField(text, ...TEXT_FIELDS)), often(2, valueAtom));
  const wording = fc.oneof(
    often(10, fc.record({ query: clauses(tree(queryAtom, 2), 4) })),
    often(3, fc.record({ query: clauses(node("word", { text: word }), 6) })),
    often(3, fc.record({ text: sentence(word, 0, 8) })),
    often(5, fc.record({ query: queryTrees(words, false) })),
    fc.record({ like: given({ text: sentence(word, 0, 12), words: sometimes(2, fc.integer({ min: 1, max: 6 })) }) }),
    fc.constantFrom({}, { text: " " }, { text: "?!" }),
  );
  const options = given({
    filter: sometimes(4, filters(words)),
    match: sometimes(4, match),
    fields: sometimes(
      3,
      fc
        .tuple(fc.shuffledSubarray(TEXT_FIELDS, { minLength: 1 }), fc.tuple(weight, weight, weight, weight))
        .map(([names, weights]) => Object.fromEntries(names.map((name, index) => [name, weights[index]]))),
    ),
    limit: sometimes(2, fc.nat(maxLimit)),
    offset: sometimes(5, fc.nat(maxLimit / 2)),
    count: sometimes(2, fc.boolean()),
    select: sometimes(2, fc.subarray(["title", "price", "note"])),
    bm25: sometimes(
      4,
      fc.record(
        { k1: fc.constantFrom(0, 0.9, 3, 100), b: fc.constantFrom(0, 0.4, 1) },
        { requiredKeys: [], noNullPrototype: true },
      ),
    ),
    timeZone: sometimes(2, fc.constantFrom(...ZONES)),
    cache: sometimes(3, fc.boolean()),
  });
  return fc.noBias(fc.tuple(wording, options, resultFeatures)).map((parts) => Object.assign({}, ...parts));
}
