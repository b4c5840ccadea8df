import assert from "node:assert/strict";
import { after, test } from "node:test";
import { Viewer, assertAccessible, launch, serve } from "./harness.js";

const [browser, demo] = await Promise.all([launch(), serve()]);
after(() => Promise.all([browser.close(), demo[Symbol.asyncDispose]()]));

for (const colorScheme of ["light", "dark"]) {
  test(`the ${colorScheme} theme is accessible`, async () => {
    await using viewer = await Viewer.open(browser, demo.url, { colorScheme });
    await assertAccessible(viewer);
    await viewer.tab("call", "Source");
    await viewer.tab("system", "Topology");
    await assertAccessible(viewer);
    for (const key of ["Control+k", "+", "o"]) {
      await viewer.press("metric", key);
      await assertAccessible(viewer);
      await viewer.press(null, "Escape");
    }
  });
}

test("the chosen theme is kept, and reaches the pictures", async () => {
  await using viewer = await Viewer.open(browser, `${demo.url}&system.tab=map`);
  await viewer.press(null, "d");
  await viewer.reload();
  const colours = await viewer.page.evaluate(() => [
    getComputedStyle(document.body).backgroundColor,
    getComputedStyle(document.querySelector(".picture rect")).fill,
  ]);
  assert.deepEqual(colours, ["rgb(22, 26, 34)", "rgb(22, 26, 34)"]);
});

for (const [width, deviceScaleFactor] of [
  [340, 3],
  [790, 1.1],
  [1153, 1.25],
]) {
  test(`nothing sticks out at ${width} pixels and a zoom of ${deviceScaleFactor}`, async () => {
    const options = { viewport: { width, height: 700 }, deviceScaleFactor };
    await using viewer = await Viewer.open(browser, `${demo.url}&system.tab=map&call.level=99`, options);
    const tooWide = await viewer.page.evaluate(() =>
      [...document.querySelectorAll("html, .top, .head, .body, .foot")]
        .filter((element) => element.scrollWidth > element.clientWidth)
        .map((element) => element.id || element.tagName),
    );
    assert.deepEqual(tooWide, []);
    await viewer.press("call", "End");
    const [last, body] = [viewer.pane("call").locator("[data-cursor]"), viewer.page.locator("#call-body")];
    const [row, frame] = [await last.boundingBox(), await body.boundingBox()];
    assert.ok(Math.abs(row.y + row.height - frame.y - frame.height) < 1.5, "the last row ends at the pane's edge");
  });
}

test("the first page is light, and all from this server", async () => {
  await using viewer = await Viewer.open(browser, demo.url);
  const loads = await viewer.page.evaluate(() =>
    ["navigation", "resource"].flatMap((type) => performance.getEntriesByType(type).map((entry) => entry.toJSON())),
  );
  const bytes = loads.reduce((total, load) => total + load.transferSize, 0);
  assert.ok(bytes > 0 && bytes < 100_000, `${bytes} bytes`);
  assert.deepEqual(new Set(loads.map((load) => new URL(load.name).origin)), new Set([new URL(demo.url).origin]));
});
