import * as fc from "fast-check";
import { describe, expect, it } from "vitest";
import { analyzerNamed } from "../../core/analysis/analyzer.ts";
import { ANALYZER_NAMES } from "../../core/analysis/analyzer-names.ts";
import { STOP_WORDS } from "../../core/analysis/stop-words.ts";

const tokens = (name, text) => analyzerNamed(name).tokens(text);
const terms = (name, text) => tokens(name, text).map(({ term }) => term);
const spans = (name, text) => tokens(name, text).map(({ start, end }) => text.slice(start, end));

describe("english", () => {
  it("stems, and leaves a gap for each stop word", () => {
    expect(tokens("english", "The ponies of THE valley")).toEqual([
      { term: "poni", position: 1, start: 4, end: 10 },
      { term: "valley", position: 4, start: 18, end: 24 },
    ]);
  });

  it.each(["'", "’", "ʼ", "＇"])("strips a possessive written with %s", (mark) => {
    expect(tokens("english", `baker${mark}s oven`)).toEqual([
      { term: "baker", position: 0, start: 0, end: 7 },
      { term: "oven", position: 1, start: 8, end: 12 },
    ]);
    expect(terms("english", `BAKER${mark}S bakers${mark} it${mark}s`)).toEqual(["baker", "baker"]);
  });

  it.each([
    ["U.S. U.S u.s.a.", "us us usa"],
    ["U.K.'s plan", "uk plan"],
    ["J.R.R.Tolkien", "jrr tolkien"],
    ["U. S.", "u s"],
    ["3.5 v.2 end.Start", "3 5 v 2 end start"],
    ["O'Shea said 'so'", "o shea said so"],
    ["Bob's.X", "bob x"],
    ["東.京", "東 京"],
  ])("reads %s as %s", (text, expected) => expect(terms("english", text).join(" ")).toBe(expected));

  it("shows wildcards the word without its stem, dots or possessive", () => {
    const words = ["Company’s", "U.S", "Economies", "Café"].map(analyzerNamed("english").word);
    expect(words).toEqual(["company", "us", "economies", "cafe"]);
  });

  it("stems no word of more than 64 characters", () => {
    const root = "ab".repeat(30);
    expect(terms("english", `${root}dogs ${root}Bears`)).toEqual([`${root}dog`, `${root}bears`]);
  });

  it("gives the same terms once its memo has overflowed", () => {
    const numbers = Array.from({ length: 20_000 }, (_, number) => String(number));
    expect(terms("english", `the cats ${numbers.join(" ")} the cats`)).toEqual(["cat", ...numbers, "cat"]);
  });
});

const FORMS_OF_ONE_WORD = {
  arabic: "كتاب الكتاب بالكتاب كِتَاب",
  armenian: "քաղաքներ քաղաքները",
  basque: "mendiak mendiko",
  catalan: "informació informacions informacio d'informació",
  czech: "město města městech",
  danish: "bøger bøgerne",
  dutch: "boeken boek",
  english: "connect connected Connections",
  esperanto: "domo domoj domojn",
  estonian: "raamatud raamatute",
  finnish: "kylässä kylästä",
  french: "égalité egalite ÉGALITÉS l’égalité",
  german: "Haus Häuser Haeuser HÄUSERN",
  greek: "άνθρωπος ΑΝΘΡΩΠΟΣ ανθρώπων",
  hindi: "किताब किताबें किताबों",
  hungarian: "könyvek könyvből",
  indonesian: "membaca dibaca",
  irish: "Éireann hÉireann d'Éireann",
  italian: "nazionalità nazionalita nazionale",
  lithuanian: "namas namų",
  nepali: "किताब किताबहरू",
  norwegian: "båter båtene",
  persian: "کتاب کتابها",
  polish: "książka książkami",
  portuguese: "informação informações informacao",
  romanian: "orașul orașele oraşul",
  russian: "ёлка Елки ёлками",
  serbian: "knjiga knjige књига",
  sesotho: "moruti baruti",
  spanish: "comer comía comió comio",
  swedish: "båtar båtarna",
  tamil: "புத்தகம் புத்தகங்கள்",
  turkish: "kitap KİTAPLARI kitapları",
  yiddish: "קינד קינדער",
};

describe.each(Object.keys(STOP_WORDS))("%s", (name) => {
  it("gives the forms of a word one term, composed or not", () => {
    const forms = FORMS_OF_ONE_WORD[name];
    const found = terms(name, `${forms} ${forms.normalize("NFD")}`);
    expect(found).toEqual(Array(forms.split(" ").length * 2).fill(found[0]));
  });

  it("drops every word on its list, composed or not", () => {
    expect(terms(name, `${STOP_WORDS[name]} ${STOP_WORDS[name].normalize("NFD")}`)).toEqual([]);
  });
});

describe("apostrophes and case", () => {
  it("drops an elided word, but not the same letter alone", () => {
    expect(spans("french", "L’homme jusqu'ici prend la vitamine D")).toEqual([
      "homme",
      "ici",
      "prend",
      "vitamine",
      "D",
    ]);
    expect(spans("italian", "dell'arte un’idea")).toEqual(["arte", "idea"]);
    expect(terms("catalan", "porta'm")).toEqual(terms("catalan", "porta"));
  });

  it("keeps a word that only an accent tells from a stop word", () => {
    expect(spans("french", "mais maïs sur sûr")).toEqual(["maïs", "sûr"]);
  });

  it("knows both Turkish i's, and the suffixes of names", () => {
    expect(terms("turkish", "IŞIKLAR İZMİR'DE Ankara’nın İÇİN")).toEqual(terms("turkish", "ışıklar izmir ankara"));
  });
});

describe("phonetic", () => {
  it.each(["Smith Smyth", "Meyer Meier", "philosophy filosofy", "Müller Muler"])("joins %s", (pair) => {
    const [first, second] = terms("phonetic", pair);
    expect(first).toBe(second);
  });

  it("leaves numbers, codes and other scripts alone", () => {
    expect(terms("phonetic", "100 10 B52 p52 ссора сора")).toEqual(["100", "10", "b52", "p52", "ссора", "сора"]);
  });

  it("shows wildcards the spelling", () => expect(analyzerNamed("phonetic").word("Smyth")).toBe("smyth"));
});

describe.each(ANALYZER_NAMES)("like every analyzer, %s", (name) => {
  it("matches gateau with gâteau", () => {
    const [plain, ...others] = terms(name, "gateau gâteau ga\u0302teau GÂTEAU");
    expect(others).toEqual([plain, plain, plain]);
  });

  it("leaves numbers and unspaced scripts as standard does", () => {
    const text = "9941 9944 2000 東京のカメラ 학교에서 น้ำตาล";
    expect(tokens(name, text)).toEqual(tokens("standard", text));
  });

  it("gives a text the tokens of its pieces between spaces", async () => {
    const units = fc.constantFrom(..."lsUdnIé'’.-東ы😀\u0301  \n");
    await fc.assert(
      fc.property(fc.string({ unit: units, maxLength: 30, size: "max" }), (text) => {
        const pieces = text.split(/\s/);
        expect(spans(name, text)).toEqual(pieces.flatMap((piece) => spans(name, piece)));
        expect(terms(name, text)).toEqual(pieces.flatMap((piece) => terms(name, piece)));
      }),
      { seed: 1, numRuns: 100 },
    );
  });
});
