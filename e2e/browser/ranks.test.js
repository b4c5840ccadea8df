import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { after, test } from "node:test";
import { Viewer, assertAccessible, corpus, launch, needsCorpus, serve } from "./harness.js";

const [browser, demo] = await Promise.all([launch(), serve()]);
after(() => Promise.all([browser.close(), demo[Symbol.asyncDispose]()]));

const footer = (viewer, axis) => viewer.pane(axis).locator(".foot strong").textContent();
const label = (viewer, axis, text) => viewer.pane(axis).locator("svg text").getByText(text).first();

async function choose(viewer, name, label) {
  await viewer.page.getByRole("combobox", { name }).selectOption({ label });
  await viewer.settled();
}

test("a click on a group selects its ranks, and the plots follow their controls and the address", async () => {
  await using viewer = await Viewer.open(browser, demo.url, { viewport: { width: 1280, height: 860 } });
  await viewer.tab("system", "Groups");
  const tops = await viewer.page
    .getByRole("tab")
    .evaluateAll((tabs) => tabs.map((tab) => tab.getBoundingClientRect().y));
  assert.equal(new Set(tops).size, 1, "all tabs are on one line");

  await viewer.click(label(viewer, "system", /^Ranks 4–6$/));
  assert.equal(await footer(viewer, "system"), "12 locations selected");
  await choose(viewer, "Picture", "Principal components");
  assert.match(await label(viewer, "system", "Component 1").textContent(), /% of the variance/);
  await choose(viewer, "Picture", "Scatter plot");
  assert.match(await label(viewer, "system", "Correlation").textContent(), /r = -0\.\d\d over 16 ranks/);
  await choose(viewer, "Against", "Visits");
  await viewer.reload();
  assert.equal(await label(viewer, "system", "Visits in").textContent(), "Visits in MPI_Waitall →");
  await assertAccessible(viewer);

  await viewer.press("system", "o");
  const download = viewer.page.waitForEvent("download");
  await viewer.pane("system").getByRole("button", { name: "Save the picture as SVG" }).click();
  assert.match(readFileSync(await (await download).path(), "utf8"), /^<svg.*<circle.*<\/svg>$/s);

  await viewer.tab("system", "Tree");
  assert.deepEqual(await viewer.selected("system"), ["MPI Rank 4", "MPI Rank 5", "MPI Rank 6"]);
});

test("the API gives the groups that the page shows", async () => {
  await using viewer = await Viewer.open(browser, demo.url);
  const address = viewer.page.url().replace("/e/", "/api/experiments/") + "/groups";
  const { by, groups } = await (await viewer.page.request.get(address)).json();
  const slow = groups.find((group) => group.ranks === "4-6");
  assert.deepEqual([by, slow.locations], ["rank", "16-27"]);
  assert.ok(slow.traits.some((trait) => trait.region === "interpolate_velocity" && trait.mean > 2 * trait.others));
  assert.equal((await viewer.page.request.get(`${address}?metric=max_time`)).status(), 422);
});

test("on a phone, a row of the call map selects its call and keys move through the ranks", async () => {
  await using viewer = await Viewer.open(browser, demo.url, { viewport: { width: 390, height: 800 } });
  await viewer.tab("call", "Ranks");
  await viewer.click(label(viewer, "call", "apply_drag"));
  assert.equal(await footer(viewer, "call"), "apply_drag");
  await viewer.press("call", "ArrowRight", "ArrowRight");
  await viewer.tab("system", "Tree");
  assert.deepEqual(await viewer.selected("system"), ["MPI Rank 1"]);
  assert.equal(await viewer.page.evaluate(() => document.documentElement.scrollWidth), 390);
});

test("a click on an iteration selects it and its rank", needsCorpus, async () => {
  await using server = await serve([join(corpus, "measured/iterations")]);
  await using viewer = await Viewer.open(browser, server.url);
  await viewer.tab("call", "Iterations");
  const { x, y, width, height } = await viewer.pane("call").locator("image").boundingBox();
  await viewer.page.mouse.click(x + 0.195 * width, y + 0.75 * height);
  await viewer.settled();
  assert.deepEqual([await footer(viewer, "call"), await footer(viewer, "system")], ["iteration=19", "MPI Rank 1"]);
  assert.match(await viewer.page.locator("#tip").textContent(), /^Iteration 19\n6\.\d\d ms on MPI Rank 1\n/);
  await viewer.press("call", "ArrowRight");
  assert.equal(await footer(viewer, "call"), "iteration=20");
});
