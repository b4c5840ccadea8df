import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { after, test } from "node:test";
import { Viewer, launch, serve } from "./harness.js";

const [browser, demo] = await Promise.all([launch(), serve()]);
after(() => Promise.all([browser.close(), demo[Symbol.asyncDispose]()]));

const names = async (viewer) => (await viewer.rows("metric")).map((row) => row.name);

test("the hierarchy is remapped, hides zeros, and gives way to the stored one", async () => {
  await using viewer = await Viewer.open(browser, demo.url);
  await viewer.press("metric", "e");
  assert.ok((await names(viewer)).includes("Computation"));
  await viewer.press("metric", "End");
  const remapped = await names(viewer);
  assert.ok(remapped.includes("Underload") && !remapped.includes("Non-participation"));
  await viewer.click(viewer.page.getByLabel("Menu of Metrics"));
  await viewer.click(viewer.page.getByRole("button", { name: "metrics that are all zero" }));
  await viewer.press("metric", "e", "End");
  assert.equal(await viewer.value("metric", "Non-participation"), 0);
  await viewer.press("metric", "s", "e");
  assert.ok(!(await names(viewer)).includes("Computation"));
});

test("the editor completes, locates a fault, previews and defines", async () => {
  await using viewer = await Viewer.open(browser, demo.url);
  const ratio = (await viewer.value("metric", "Time")) / (await viewer.value("metric", "Visits"));
  const preview = viewer.page.locator("#preview");
  await viewer.press("metric", "+");
  await viewer.type("metric::time() / )");
  assert.equal(await preview.locator("mark").textContent(), ")");
  await viewer.press(null, "Backspace");
  await viewer.type("visi");
  await viewer.press(null, "Tab");
  assert.equal(await viewer.page.getByLabel("Expression in CubePL").inputValue(), "metric::time() / metric::visits()");
  assert.match(await preview.textContent(), /Whole program/);
  await viewer.page.getByLabel("Title").fill("Pace");
  await viewer.click(viewer.page.getByRole("button", { name: "Show this metric" }));
  assert.deepEqual(await viewer.selected("metric"), ["Pace"]);

  await viewer.reload();
  assert.ok(Math.abs((await viewer.value("metric", "Pace")) / ratio - 1) < 1e-12);
  await viewer.click(viewer.page.getByRole("button", { name: "Download" }));
  const download = viewer.page.waitForEvent("download");
  await viewer.page.getByRole("link", { name: ".csv" }).click();
  assert.match(readFileSync(await (await download).path(), "utf8"), /pace/);
});

test("a ready-made ratio takes two clicks", async () => {
  await using viewer = await Viewer.open(browser, demo.url);
  await viewer.press("metric", "ArrowRight");
  const want = (await viewer.value("metric", "Execution")) / (await viewer.value("metric", "Visits"));
  await viewer.press("metric", "+");
  await viewer.click(viewer.page.getByRole("button", { name: "Time per visit" }));
  await viewer.click(viewer.page.getByRole("button", { name: "Show this metric" }));
  assert.ok(Math.abs((await viewer.value("metric", "Time per visit")) / want - 1) < 1e-12);
});

test("a division by zero is a dash in its own row", async () => {
  const define = JSON.stringify({ name: "x", expression: "metric::time() / metric::mpi()" });
  await using viewer = await Viewer.open(browser, `${demo.url}&${new URLSearchParams({ define, metric: "x" })}`);
  assert.equal(await viewer.row("call", "main").locator(".number").textContent(), "–");
  assert.ok((await viewer.value("call", "MPI_Waitall")) >= 1);
  assert.ok((await viewer.value("metric", "x")) >= 1);
});
