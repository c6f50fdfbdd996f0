import { expect, test } from "vitest";
import { RemoteBroker } from "../../client/remote-broker.ts";
import { backendsOnDisk, brokerOver } from "../support/network-cluster.ts";
import { afterTest } from "../support/scratch.ts";
import { expectText, expectTexts, expectTotal, link, visit } from "./browser.ts";
import { createNews } from "./news.ts";

test("the page asks for a key once, works with a search-only one, and puts it in no URL", async () => {
  const keys = { adminKeys: ["admin"], searchKeys: ["only-searching"] };
  const { grpcAddress, httpAddress } = await brokerOver(await backendsOnDisk(2), afterTest, keys);
  const admin = new RemoteBroker(grpcAddress, { key: "admin" });
  afterTest(() => admin.close());
  await createNews(admin);
  const page = await visit(httpAddress, "q=report", { expectedErrors: /status of 401/ });
  const urls: string[] = [];
  page.on("request", (request) => urls.push(request.url(), page.url()));
  async function enter(key: string) {
    await page.getByLabel("Key").fill(key);
    await page.keyboard.press("Enter");
  }

  await page.getByLabel("Key").waitFor();
  expect(await page.getByRole("alert").count()).toBe(0);
  await enter("wrong");
  await expectText(page.getByRole("alert"), "not accepted");
  await enter(" only-searching ");
  await expectTotal(page, 60);
  await page.reload();
  await expectTotal(page, 60);
  await link(page, "Cluster").click();
  await expectTexts(page.getByRole("status"), ["2 of 2 partitions up"]);

  await page.getByRole("button", { name: "Forget key" }).click();
  await page.getByLabel("Key").waitFor();
  expect(await page.evaluate(() => localStorage.length)).toBe(0);
  expect(urls.join()).toContain("/search");
  expect(urls.join()).not.toContain("only-searching");
});
