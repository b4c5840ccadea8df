import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { after, test } from "node:test";
import { Viewer, launch, serve } from "./harness.js";

const [browser, demo] = await Promise.all([launch(), serve()]);
after(() => Promise.all([browser.close(), demo[Symbol.asyncDispose]()]));

const footer = (viewer, axis) => viewer.pane(axis).locator(".foot strong").textContent();

test("a frame of the flame graph selects its call, and zooms", async () => {
  await using viewer = await Viewer.open(browser, demo.url);
  await viewer.tab("call", "Flame");
  const label = (name) => viewer.pane("call").locator("svg text").getByText(name, { exact: true });
  await viewer.click(label("v_cycle"));
  assert.equal(await footer(viewer, "call"), "v_cycle");
  await label("v_cycle").dblclick();
  await viewer.settled();
  assert.equal(await label(/^advance/).count(), 0);
  await viewer.click(viewer.page.getByRole("button", { name: "Zoomed" }));
  assert.equal(await label(/^advance/).count(), 2);
});

test("a cell of the heat map names and selects its location, and a drag selects many", async () => {
  await using viewer = await Viewer.open(browser, demo.url);
  const { mouse } = viewer.page;
  await viewer.tab("system", "Heat map");
  const { x, y, width, height } = await viewer.pane("system").locator("image").boundingBox();
  await mouse.click(x + width - 3, y + height - 3);
  await viewer.settled();
  assert.equal(await footer(viewer, "system"), "MPI Rank 15, OMP thread 3");
  assert.match(await viewer.page.locator("#tip").textContent(), /^MPI Rank 15, OMP thread 3\n/);
  await viewer.press(null, "ArrowLeft");
  assert.equal(await footer(viewer, "system"), "MPI Rank 15, OMP thread 2");

  await mouse.move(x + 2, y + 2);
  await mouse.down();
  await mouse.move(x + width - 3, y + height / 2 - 3, { steps: 3 });
  await mouse.up();
  await viewer.settled();
  assert.equal(await footer(viewer, "system"), "32 locations selected");
  await viewer.tab("system", "Tree");
  assert.deepEqual(
    await viewer.selected("system"),
    Array.from({ length: 8 }, (_, rank) => `MPI Rank ${rank}`),
  );
});

test("the distribution names its outliers, and a click selects one", async () => {
  await using viewer = await Viewer.open(browser, demo.url);
  await viewer.click(viewer.row("call", "set_up").locator(".twisty"));
  await viewer.click(viewer.row("call", "read_settings")); // which only the first rank does
  await viewer.tab("system", "Distribution");
  const outlier = viewer
    .pane("system")
    .locator("svg text")
    .getByText(/^MPI Rank/)
    .first();
  await viewer.click(outlier);
  assert.equal(await footer(viewer, "system"), await outlier.textContent());
});

test("a topology can be sliced", async () => {
  await using viewer = await Viewer.open(browser, demo.url);
  await viewer.tab("system", "Topology");
  const selectAll = async () => {
    const { x, y, width, height } = await viewer.pane("system").locator("image").boundingBox();
    await viewer.page.mouse.move(x + 1, y + 1);
    await viewer.page.mouse.down();
    await viewer.page.mouse.move(x + width, y + height);
    await viewer.page.mouse.up();
    await viewer.settled();
    return parseInt(await footer(viewer, "system"));
  };
  const all = await selectAll();
  await viewer.page
    .getByLabel(/^Role of/)
    .last()
    .selectOption({ label: "slice" });
  const slider = viewer.page.getByLabel(/^Slice of/);
  await slider.fill("1");
  await viewer.settled();
  assert.equal(await selectAll(), all / (1 + Number(await slider.getAttribute("max"))));
});

test("a picture is saved as SVG and as PNG", async () => {
  await using viewer = await Viewer.open(browser, demo.url);
  await viewer.click(viewer.row("call", "push_particles"));
  await viewer.tab("system", "Heat map");
  const save = async (format) => {
    await viewer.click(viewer.page.getByLabel("Menu of System"));
    const download = viewer.page.waitForEvent("download");
    await viewer.page.getByRole("button", { name: `Save the picture as ${format}` }).click();
    return readFileSync(await (await download).path());
  };
  assert.match(String(await save("SVG")), /^<svg xmlns=.*data:image\/png.*64 locations/s);
  const colours = await viewer.page.evaluate(
    async (bytes) => {
      const image = await createImageBitmap(new Blob([new Uint8Array(bytes)]));
      const canvas = new OffscreenCanvas(image.width, image.height).getContext("2d");
      canvas.drawImage(image, 0, 0);
      return new Set(new Uint32Array(canvas.getImageData(image.width / 4, 40, image.width / 2, 200).data.buffer)).size;
    },
    [...(await save("PNG"))],
  );
  assert.ok(colours > 3, "the cells are in the PNG");
});
