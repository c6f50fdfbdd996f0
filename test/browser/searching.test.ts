import { beforeAll, expect, test } from "vitest";
import { createCollection, type TestCollection } from "../support/documents.ts";
import { networkCluster } from "../support/network-cluster.ts";
import { afterSuite } from "../support/scratch.ts";
import { box, expectText, expectTexts, expectTotal, link, parameter, titles, visit } from "./browser.ts";
import { createNews } from "./news.ts";

const defer = afterSuite();
let cluster: Awaited<ReturnType<typeof networkCluster>>;
let news: TestCollection;

beforeAll(async () => {
  cluster = await networkCluster(3, defer);
  news = await createNews(cluster.client);
});

const open = (query = "", options = {}) => visit(cluster.httpAddress, `collection=${news.name}&${query}`, options);
const ranked = async (request) => (await news.search(request)).hits.map(({ document }) => document.title);
const facet = (page, name) => page.getByRole("group", { name }).locator("label");

test("typing shows the broker's ranking with highlights, and is one step for the back button", async () => {
  const page = await open();
  await expectTotal(page, 60);
  await expectText(titles(page).first(), "Coffee report 59");
  await page.keyboard.type("cocoa exports");
  await expectTotal(page, 36);
  await expectTexts(titles(page), await ranked({ query: "cocoa exports" }));
  await expectTexts(page.locator(".hit").first().locator("mark"), ["Cocoa", "Cocoa", "exports"]);
  expect(parameter(page, "q")).toBe("cocoa exports");

  await page.goBack();
  await expectTotal(page, 60);
  expect(await box(page).inputValue()).toBe("");
});

test("a half-typed word shows its completion's results, and the keyboard picks another", async () => {
  const page = await open();
  await box(page).fill("ex");
  await expectText(page.locator(".notices"), "Showing results for expect");
  await expectTexts(page.getByRole("listbox").getByRole("option"), ["expect", "exports"]);
  for (const key of ["ArrowDown", "ArrowDown", "Enter"]) await page.keyboard.press(key);
  await expectTotal(page, 12);
  expect(await box(page).inputValue()).toBe("exports");
  expect(await box(page).getAttribute("aria-expanded")).toBe("false");
});

test("a misspelling finds nothing and offers the word", async () => {
  const page = await open("q=tradres");
  await page.getByRole("heading", { name: "No results" }).waitFor();
  await link(page, "traders").click();
  await expectTotal(page, 30);
});

test("a slow earlier answer never replaces a newer one", async () => {
  const page = await open();
  await expectTotal(page, 60);
  // The answer has arrived whole, so that aborting its request cannot be what keeps it off the page.
  await page.evaluate(() => {
    const realFetch = fetch;
    window.fetch = async (url, sent) => {
      if (!sent.body?.includes('"query":"cocoa"')) return realFetch(url, sent);
      const text = await (await realFetch(url, sent)).text();
      await new Promise((release) => Object.assign(window, { release }));
      return { ok: true, text: async () => text };
    };
  });
  await box(page).fill("cocoa");
  await expect.poll(() => page.evaluate(() => "release" in window)).toBe(true);
  await box(page).fill("exports");
  await expectTotal(page, 12);
  await page.evaluate(() => {
    window.release();
    return new Promise((rendered) => setTimeout(() => requestAnimationFrame(rendered)));
  });
  expect(await page.getByRole("status").textContent()).toMatch(/^12 results/);
});

test("a pasted headline's NOT is pointed out, and its plain words can be searched", async () => {
  const page = await open("q=TRADERS+DO+NOT+EXPECT+RAIN");
  await expectText(page.locator(".notices"), "leaves out documents with “EXPECT”");
  await expectTotal(page, 0);
  await link(page, "Search for the plain words").click();
  await expectTotal(page, 60);
});

test("a facet's own ticks leave its counts alone and narrow the others, and survive a reload", async () => {
  const page = await open("q=cocoa");
  await expectTexts(page.locator("legend"), ["Date", "Source", "Desk"]);
  await page.getByRole("checkbox", { name: "Courier" }).check();
  await expectTotal(page, 10);
  await expectTexts(facet(page, "Desk"), ["desk 0 4", "desk 2 4", "rare 48 1", "rare 54 1"]);
  await expectTexts(facet(page, "Source"), ["Courier 10", "Gazette 10", "Herald 10"]);
  await page.getByRole("checkbox", { name: "Herald" }).check();
  await page.getByRole("checkbox", { name: "desk 0" }).check();
  await page.reload();
  await expectTotal(page, 8);
  await expectTexts(facet(page, "Source"), ["Courier 4", "Gazette 4", "Herald 4"]);
  await page.goBack();
  await expectTotal(page, 20);
  await link(page, "Clear all").click();
  await expectTotal(page, 30);
});

test("a rare value can be found and ticked, and stays in the short list with its count", async () => {
  const page = await open();
  await page.getByRole("button", { name: "Show more" }).click();
  await page.getByLabel("Find in Desk").fill("59");
  await page.getByRole("checkbox", { name: "rare 59" }).check();
  await page.getByRole("button", { name: "Show fewer" }).click();
  await expect.poll(() => facet(page, "Desk").count()).toBe(7);
  await expectTexts(facet(page, "Desk").last(), ["rare 59 1"]);
});

test("the histogram sets a range of UTC days by dragging and by keyboard, and so do the date boxes", async () => {
  const page = await open();
  const bar = (day) => page.getByRole("button", { name: `${day} 2009: 1 result`, exact: true });
  await bar("3 Mar").dragTo(bar("7 Mar"));
  await expectTotal(page, 5);
  expect([parameter(page, "from"), parameter(page, "to")]).toEqual(["2009-03-03", "2009-03-07"]);
  await expectText(page.locator(".facts").first(), "7 Mar 2009");

  await bar("10 Mar").focus();
  for (const key of ["Enter", "ArrowRight", "ArrowRight", "Shift+Enter"]) await page.keyboard.press(key);
  await expectTexts(titles(page), ["Coffee report 11", "Cocoa report 10", "Coffee report 9"]);
  await page.getByLabel("To", { exact: true }).fill("2009-03-31");
  await expectTotal(page, 22);
});

test("a sort requires all the words, and says so", async () => {
  const page = await open("q=cocoa+exports");
  await page.getByLabel("Sort").selectOption("Oldest first");
  await expectTexts(
    titles(page),
    [0, 10, 20, 30, 40, 50].map((id) => `Cocoa report ${id}`),
  );
  await expectText(page.locator(".notices"), "must have all the words");
});

test("pages follow the ranking, go back, and start again when the search changes", async () => {
  const page = await open("q=cocoa");
  await link(page, "Next").click();
  await link(page, "Page 3").click();
  await expectTexts(titles(page), await ranked({ query: "cocoa", offset: 20 }));
  expect(await link(page, "Next").count()).toBe(0);
  await page.goBack();
  await expectTexts(titles(page), await ranked({ query: "cocoa", offset: 10 }));
  await page.keyboard.press("/");
  await page.keyboard.type("coffee");
  await expectTexts(titles(page), await ranked({ query: "coffee" }));
});

test("a document opens whole, closes with Escape, and leads to more like it", async () => {
  const page = await open("q=10");
  await link(page, "Cocoa report 10").click();
  await link(page, "https://news.example/10").waitFor();
  await page.keyboard.press("Escape");
  await expect.poll(() => parameter(page, "doc")).toBe(null);
  await page.keyboard.press("Enter");
  await link(page.getByRole("dialog"), "More like this").click();
  await expectTexts(titles(page), await ranked({ like: { id: 10 } }));
  expect(await page.getByRole("dialog").count()).toBe(0);
});

test("more like this goes by a document's vector, and by its words where it has none", async () => {
  const fields = { title: { type: "text" }, v: { type: "vector", dimensions: 40 } };
  const towards = (slope: number) => [1, ...Array(39).fill(slope)];
  const { name } = await createCollection(cluster.client, { fields }, [
    { id: 1, title: "Cocoa", v: towards(0) },
    { id: 2, title: "Cocoa butter", v: towards(0.9) },
    { id: 3, title: "Chocolate", v: towards(0.1) },
    { id: 4, title: "Butter" },
  ]);
  const page = await visit(cluster.httpAddress, `collection=${name}&doc=1`);
  await page.getByText("40 numbers").waitFor();
  await link(page.getByRole("dialog"), "More like this").click();
  await expectTexts(titles(page), ["Chocolate", "Cocoa butter"]);
  await link(page, "Why this rank").first().click();
  await expectText(page.locator(".why"), "0.848. That is how similar");
  await expectTexts(titles(await visit(cluster.httpAddress, `collection=${name}&like=4`)), ["Cocoa butter"]);
});

test("a rank is explained by the score's parts and each partition's share", async () => {
  const page = await open("q=exports");
  const [{ score }] = (await news.search({ query: "exports" })).hits;
  await link(page, "Why this rank").first().click();
  const cells = (table) => page.getByRole("table", { name: table }).locator("td");
  await expectTexts(cells("parts of the score").first(), [score.toFixed(3)]);
  await expectTexts(cells("Documents with each term"), ["4 of 20", "4 of 20", "4 of 20", "12 of 60"]);
});

test("the picker opens a collection with nested fields and no title", async () => {
  const fields = { "note.text": { type: "text" }, done: { type: "boolean" }, price: { type: "number" } };
  const notes = await createCollection(cluster.client, { fields }, [
    { id: "a/b", note: [{ text: "Buy cocoa" }], done: true, price: 2 },
    { id: "c", note: { text: "Sell cocoa" }, done: false, price: 3 },
  ]);
  const page = await open("q=cocoa&f.source=Herald");
  await page.getByLabel("Collection").selectOption(notes.name);
  await page.getByLabel("Sort").selectOption("Price, highest first");
  await expectTexts(page.locator(".excerpt"), ["Sell cocoa", "Buy cocoa"]);
  await page.getByRole("checkbox", { name: "true" }).check();
  await link(page, "Document a/b").click();
  await expectText(page.getByRole("dialog"), "Buy cocoa");
});

test("a phone in dark mode has the filters behind a button, and nothing wider than its screen", async () => {
  const page = await open("q=cocoa&why=0", { viewport: { width: 320, height: 640 }, colorScheme: "dark" });
  await page.getByRole("table").first().waitFor();
  expect(await page.getByRole("checkbox").count()).toBe(0);
  await page.getByRole("button", { name: "Filters" }).click();
  await page.getByRole("checkbox", { name: "Herald" }).waitFor();
  const root = page.locator("html");
  expect(await root.evaluate((html) => html.scrollWidth)).toBeLessThanOrEqual(320);
  expect(await root.evaluate((html) => getComputedStyle(html).backgroundColor)).toBe("rgb(19, 22, 28)");
});

test("documents whose ids are steps in a path open whole", async () => {
  const { name } = await createCollection(cluster.client, { fields: { title: { type: "text" } } }, [
    { id: ".", title: "Cocoa here", note: "one dot" },
    { id: "..", title: "Cocoa above", note: "two dots" },
  ]);
  const page = await visit(cluster.httpAddress, `collection=${name}&q=coc&doc=.`);
  await expectText(page.getByRole("dialog"), "one dot");
  await page.keyboard.press("Escape");
  await link(page, "Cocoa above").click();
  await expectText(page.getByRole("dialog"), "two dots");
});

test("the slash key leads from a facet's tick to the search box", async () => {
  const page = await open();
  await page.getByRole("checkbox", { name: "Herald" }).press("Space");
  await page.keyboard.type("/cocoa");
  await expectTotal(page, 10);
});

test("the histogram's last bar can be chosen when it holds the year 9999", async () => {
  const { name } = await createCollection(cluster.client, { fields: { expires: { type: "date" } } }, [
    { id: 1, expires: "2009-03-01" },
    { id: 2, expires: "9999-12-31" },
  ]);
  const page = await visit(cluster.httpAddress, `collection=${name}`);
  await page.getByRole("toolbar").getByRole("button").last().press("Enter");
  await expectTexts(titles(page), ["Document 2"]);
  expect(parameter(page, "to")).toBe("9999-12-31");
});

test("a collection with no text field says why words find nothing", async () => {
  const fields = { colour: { type: "keyword" } };
  const { name } = await createCollection(cluster.client, { fields }, [{ id: 1, colour: "red" }]);
  const page = await visit(cluster.httpAddress, `collection=${name}&q=red`);
  await expectText(page.locator(".state"), "has no text field");
  await box(page).fill("colour:red");
  await expectTotal(page, 1);
});

test("going back from a document returns the keyboard to its hit", async () => {
  const page = await open("q=10");
  await link(page, "Cocoa report 10").press("Enter");
  await page.getByRole("dialog").waitFor();
  await page.goBack();
  await expectTexts(page.locator(":focus"), ["Cocoa report 10"]);
});
