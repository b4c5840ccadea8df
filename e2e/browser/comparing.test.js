import assert from "node:assert/strict";
import { join } from "node:path";
import { after, test } from "node:test";
import { linksOf } from "./comparisons.js";
import { assertAccessible, corpus, launch, needsCorpus, serve, Viewer } from "./harness.js";

const browser = await launch();
const demo = await serve();
after(() => Promise.all([browser.close(), demo[Symbol.asyncDispose]()]));
const { alone, together } = await linksOf(demo, 2, /^plume(-balanced)?$/);

function cells(viewer, axis, name) {
  return viewer
    .row(axis, name)
    .locator(".cell")
    .evaluateAll((all) => all.map((cell) => Number(cell.dataset.value)));
}

const button = (viewer, name) => viewer.page.getByRole("button", { name, exact: true });

test("Compare leads to the answer, whose numbers are those of each run alone", async () => {
  await using viewer = await Viewer.open(browser, alone[1]);
  const { page } = viewer;
  const after = await viewer.value("metric", "Time");
  await page.goto(alone[0]);
  await viewer.settled();
  const before = await viewer.value("metric", "Time");

  await viewer.click(button(viewer, "Compare"));
  const dialog = page.getByRole("dialog", { name: "Compare runs" });
  await dialog.getByRole("checkbox", { name: "plume-balanced" }).waitFor();
  assert.ok(await dialog.getByRole("button", { name: "Compare" }).isDisabled());
  await assertAccessible(viewer);
  await dialog.getByRole("checkbox", { name: "plume-balanced" }).check();
  await dialog.getByRole("searchbox").fill("nothing like it");
  await dialog.getByText("No other run is found.").waitFor();
  await dialog.getByRole("button", { name: "Compare" }).click();
  await page.getByRole("heading", { name: /^plume-balanced has .* less Time than plume$/ }).waitFor();
  await viewer.settled();
  assert.deepEqual(await cells(viewer, "metric", "Time"), [before, after]);
  assert.equal(await viewer.value("metric", "Time"), after - before);
  await page.getByRole("region", { name: "Metadata that differs" }).getByText("Command").waitFor();
  await assertAccessible(viewer);

  const entry = page.getByRole("region", { name: "Slower" }).getByRole("button").first();
  await viewer.click(entry);
  const selected = (await viewer.rows("call")).find((row) => row.selected);
  assert.equal(selected.value, Number(await entry.getAttribute("data-value")));
  await viewer.click(button(viewer, "Mean per process"));
  await viewer.reload();
  assert.deepEqual(await cells(viewer, "metric", "Time"), [before / 16, after / 16]);
  assert.deepEqual(await viewer.selected("call"), [selected.name]);

  await viewer.press("call", "i");
  await page.getByRole("dialog", { name: "About these runs" }).getByText("The same in all").waitFor();
});

test("linked views select, scroll and point together", async () => {
  await using viewer = await Viewer.open(browser, together);
  const { page } = viewer;
  await viewer.click(button(viewer, "Linked views"));
  const [first, second] = [page.locator("#call-body"), page.getByRole("tree", { name: "Call tree of B" })];
  await viewer.click(second.getByText("time_step", { exact: true }));
  assert.deepEqual(await viewer.selected("call"), ["time_step", "time_step"]);
  await page.keyboard.press("ArrowUp");
  await viewer.settled();
  assert.deepEqual(await viewer.selected("call"), ["main", "main"]);
  await assertAccessible(viewer);

  await viewer.press("call", "e");
  for (const [body, top] of [
    [second, 1100],
    [first, 220],
  ]) {
    await body.evaluate((element, to) => (element.scrollTop = to), top);
    await page.waitForFunction(
      (to) => [...document.querySelectorAll("[id^=call-body]")].every((b) => b.scrollTop === to),
      top,
    );
    await viewer.settled();
    const rows = (each) => each.locator(".name").allTextContents();
    assert.deepEqual(await rows(first), await rows(second));
    const { y } = await second.boundingBox();
    assert.ok((await second.getByRole("treeitem").first().boundingBox()).y <= y, "there is a gap above the rows");
  }

  await viewer.tab("system", "Heat map");
  const tips = [];
  for (const map of await viewer.pane("system").locator("image").all()) {
    await map.hover({ position: { x: 5, y: 5 } });
    await viewer.settled();
    tips.push(await page.locator("#tip").textContent());
  }
  assert.equal(tips.length, 2);
  assert.ok(tips.every((tip) => tip.includes("MPI Rank 0")) && tips[0] !== tips[1], String(tips));

  const saved = [];
  page.on("download", (download) => saved.push(download.suggestedFilename()));
  await viewer.press("system", "o");
  await page.getByRole("button", { name: /SVG/ }).click();
  while (saved.length < 2) await page.waitForEvent("download");
  assert.deepEqual(saved.toSorted(), ["plume and plume-balanced-map-A.svg", "plume and plume-balanced-map-B.svg"]);
});

test("a link shows a guest the comparison as it was sent", async () => {
  await using sender = await Viewer.open(browser, together);
  await sender.press("call", "b", "u", "ArrowDown");
  await button(sender, "Share").click();
  await button(sender, "Create link").click();
  const link = sender.page.getByRole("textbox", { name: "Link", exact: true });
  await link.waitFor();
  await using guest = await Viewer.open(browser, await link.inputValue());
  assert.deepEqual(await guest.rows("call"), await sender.rows("call"));
  assert.equal(await button(guest, "Compare").count(), 0);
});

test("the flame graph shows differences, and the distributions share a scale", async () => {
  await using viewer = await Viewer.open(browser, together);
  await viewer.tab("call", "Flame");
  await viewer.pane("call").getByText("time_step").hover();
  await viewer.settled();
  assert.match(await viewer.page.locator("#tip").textContent(), /time_step\n-.* inclusive: A .* → B /);
  await viewer.tab("system", "Distribution");
  const labels = await viewer.pane("system").locator(".picture text").allTextContents();
  const ends = (title) =>
    labels
      .slice(labels.indexOf(title))
      .filter((label) => /^[\d.]+ .?s$/.test(label))
      .slice(0, 3);
  assert.equal(ends("A · plume").length, 3);
  assert.deepEqual(ends("A · plume"), ends("B · plume-balanced"));
});

test("runs of different sizes are compared per process, and can be grouped", needsCorpus, async () => {
  await using server = await serve([join(corpus, "scaling")]);
  const runs = (await linksOf(server, 3)).together;
  await using viewer = await Viewer.open(browser, runs, { viewport: { width: 1800, height: 900 } });
  const { page } = viewer;
  await page.getByText("as the mean per process").waitFor();
  const [a, b] = await cells(viewer, "metric", "Time");
  await page
    .getByRole("combobox", { name: /^Side of/ })
    .nth(1)
    .selectOption("A");
  await viewer.settled();
  assert.equal((await cells(viewer, "metric", "Time"))[0], (a + b) / 2);
  assert.match(await viewer.row("metric", "Time").locator(".cell").first().textContent(), /±/);
  await assertAccessible(viewer);

  const count = await page.locator("#setup li").count();
  await page
    .getByRole("link", { name: /^Leave out/ })
    .last()
    .click();
  await page.getByText(`${count - 1} runs`, { exact: true }).waitFor();
  assert.equal((await cells(viewer, "metric", "Time"))[0], (a + b) / 2);
});

test("a comparison has its own notes, and a colleague can be followed there", async () => {
  await using author = await Viewer.open(browser, together);
  await using reader = await Viewer.open(browser, together);
  await reader.page.getByRole("group", { name: "Also here" }).getByRole("button").click();
  await author.press("call", "b", "u");
  await author.click(author.row("call", "time_step"));
  await reader.row("call", "time_step").and(reader.page.locator("[aria-selected=true]")).waitFor();
  assert.deepEqual(await reader.rows("call"), await author.rows("call"));

  await author.press("call", "a");
  await author.page.getByRole("textbox", { name: "Note" }).fill("Here it pays off.");
  await author.page.keyboard.press("Control+Enter");
  await reader.row("call", "time_step").locator(".noted.here").waitFor();

  await using later = await Viewer.open(browser, together);
  await button(later, "Notes and colleagues").click();
  await later.click(later.page.locator("#threads a[data-page]"));
  assert.deepEqual(await later.rows("call"), await author.rows("call"));
  await using single = await Viewer.open(browser, alone[0]);
  assert.equal(await single.page.getByText("Here it pays off.").count(), 0);
});

test("values are percentages of another experiment, also for a guest", async () => {
  await using viewer = await Viewer.open(browser, alone[0]);
  const reference = await viewer.value("metric", "Time");
  await viewer.page.goto(alone[1]);
  await viewer.settled();
  const own = await viewer.value("metric", "Time");
  const mode = viewer.page.getByLabel("Values of Metrics");
  await mode.selectOption(await mode.locator("[value^=external]", { hasNotText: "traced" }).getAttribute("value"));
  await viewer.settled();
  assert.ok(Math.abs((await viewer.value("metric", "Time")) - (100 * own) / reference) < 1e-9);

  await button(viewer, "Share").click();
  await button(viewer, "Create link").click();
  const link = viewer.page.getByRole("textbox", { name: "Link", exact: true });
  await link.waitFor();
  await using guest = await Viewer.open(browser, await link.inputValue());
  assert.deepEqual(await guest.rows("metric"), await viewer.rows("metric"));
  await guest.page.getByLabel("Values of Metrics").selectOption({ index: 0 });
  await guest.settled();
  assert.doesNotMatch(guest.page.url(), /external/);
});
