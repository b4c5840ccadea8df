import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { after, test } from "node:test";
import { Viewer, assertAccessible, corpus, launch, needsCorpus, serve } from "./harness.js";
import { writeHistory } from "./histories.js";

const browser = await launch();
after(() => browser.close());

async function follow(viewer, locator, address) {
  await locator.click();
  await viewer.page.waitForURL(address);
  await viewer.settled();
}

async function save(viewer, name) {
  const download = viewer.page.waitForEvent("download");
  await viewer.page.getByRole("button", { name }).click();
  return readFileSync(await (await download).path());
}

test("ticked runs lead to their scaling, and the address is the view", needsCorpus, async () => {
  await using server = await serve([join(corpus, "scaling")]);
  await using viewer = await Viewer.open(browser, server.url);
  const { page } = viewer;
  await page.getByLabel("Tick all that are shown").check();
  await follow(viewer, page.getByRole("button", { name: "Scaling" }), /scaling\?run=/);
  assert.match(await page.locator(".headline").innerText(), /to 186\ss at p\s=\s343: an efficiency of \d+% in weak/);
  await assertAccessible(viewer);

  await page.getByLabel("Predict at").fill("4096");
  await viewer.press(null, "Enter");
  await viewer.click(page.locator("#paths").getByRole("link", { name: "MPI_Allreduce" }));
  await page.getByRole("combobox", { name: "Scaling" }).selectOption("strong");
  await viewer.settled();
  const shown = await page.locator("main").innerText();
  assert.match(shown, /Call paths at p\s=\s4096/);
  assert.match(shown, /MPI_Allreduce, in strong scaling/);
  await viewer.reload();
  assert.equal(await page.locator("main").innerText(), shown);
  await page.goBack();
  await viewer.settled();
  assert.match(await page.locator("main").innerText(), /MPI_Allreduce, in weak scaling/);

  await page.locator("[data-name=time] .predicted").hover();
  assert.match(await page.locator("#tip").innerText(), /at p\s=\s4096\nPredicted from .*\nThe band is/);
  const drawing = String(await save(viewer, "Save Efficiency as SVG"));
  assert.match(drawing, /^<svg[^>]* xmlns=.*fill="rgb\(0, 114, 178\)"/s);
  assert.doesNotMatch(drawing, /lulesh-p/, "a saved chart has no addresses");
  assert.equal(String((await save(viewer, "Save Efficiency as PNG")).subarray(1, 4)), "PNG");

  await page.getByLabel("Find a function").fill("waitall");
  await viewer.settled();
  assert.deepEqual(
    new Set(await page.locator("#paths a span").allInnerTexts()),
    new Set(["Whole program", "MPI_Waitall"]),
  );
  await viewer.click(page.getByLabel(/^Leave out lulesh.p343/));
  assert.match(await page.locator(".remarks").innerText(), /too few to trust/);
});

test("a step in an application's trend leads to its cause, also for a guest", async () => {
  await using server = await serve([writeHistory()]);
  await using viewer = await Viewer.open(browser, server.url, { colorScheme: "dark" });
  const { page } = viewer;
  await follow(viewer, page.getByRole("link", { name: "Trends of heat" }), /trends\?app=heat/);
  await page.locator("#study:not([data-pending])").waitFor();
  await page.getByRole("combobox", { name: "By" }).selectOption("commit");
  await viewer.settled();
  assert.deepEqual(await page.locator("#steps .words a").allInnerTexts(), ["heat.job21.cube", "heat.job11.cube"]);
  assert.match(await page.locator(".remarks").innerText(), /heat.job25.cube is left out.*rank 0 crashed/);
  await assertAccessible(viewer);

  await page.getByRole("button", { name: "Share" }).click();
  await page.getByRole("button", { name: "Create link" }).click();
  await page.locator("#new-link input").waitFor();
  await using guest = await Viewer.open(browser, await page.locator("#new-link input").inputValue());
  assert.equal(await guest.page.locator("#steps").innerText(), await page.locator("#steps").innerText());
  await follow(guest, guest.page.locator("text.worse"), /compare\?/);
  assert.deepEqual(await guest.selected("call"), ["halo"]);
});
