import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { after, test } from "node:test";
import { gunzipSync } from "node:zlib";
import { Viewer, corpus, launch, needsCorpus, serve } from "./harness.js";

const [browser, demo] = await Promise.all([launch(), serve()]);
after(() => Promise.all([browser.close(), demo[Symbol.asyncDispose]()]));

const sum = (rows) => rows.reduce((total, row) => total + row.value, 0);

function assertClose(got, want) {
  assert.ok(want !== 0 && Math.abs(got - want) <= 1e-9 * Math.abs(want), `got ${got}, want ${want}`);
}

test("a real profile shows the values that CubeLib gives", needsCorpus, async () => {
  const table = readFileSync(`${corpus}/expected/measured--heat-skewed--profile.cubex.remapped.location.csv.gz`);
  const want = String(gunzipSync(table))
    .split(/\r?\n/)
    .filter((line) => line.startsWith("mpi,"))
    .map((line) => Number(line.split(",").at(-1)));
  await using server = await serve([`${corpus}/measured/heat-skewed`]);
  await using viewer = await Viewer.open(browser, server.url);
  await viewer.click(viewer.page.locator("#summary").getByRole("button", { name: /% MPI$/ }));
  await viewer.press("call", "c");
  const got = (await viewer.rows("system")).filter((row) => row.value);
  assert.equal(got.length, want.length);
  got.forEach((row, location) => assertClose(row.value, want[location]));
});

test("clicks select, expand and add up", async () => {
  await using viewer = await Viewer.open(browser, demo.url);
  const [solve, momentum] = [
    await viewer.value("call", "solve_pressure"),
    await viewer.value("call", "advance_momentum"),
  ];
  await viewer.click(viewer.row("call", "solve_pressure"));
  assertClose(sum(await viewer.rows("system")), solve);
  await viewer.click(viewer.row("call", "advance_momentum"), { modifiers: ["Control"] });
  assertClose(sum(await viewer.rows("system")), solve + momentum);

  await viewer.click(viewer.row("call", "solve_pressure").locator(".twisty"));
  const own = await viewer.value("call", "solve_pressure");
  assert.ok(own < solve / 2);
  assertClose(sum(await viewer.rows("system")), own + momentum);
  assertClose(sum(await viewer.rows("call")), await viewer.value("metric", "Time"));

  await viewer.click(viewer.row("metric", "Visits"));
  assert.equal(sum(await viewer.rows("call")), await viewer.value("metric", "Visits"));
});

test("back, reload and a pasted link restore the view", async () => {
  await using viewer = await Viewer.open(browser, demo.url);
  const shown = (each) => Promise.all(["metric", "call", "system"].map((axis) => each.rows(axis)));
  assert.doesNotMatch(viewer.page.url(), /token/);
  await viewer.click(viewer.row("metric", "Visits"));
  const earlier = await shown(viewer);
  await viewer.tab("call", "Flat");
  const later = await shown(viewer);
  assert.notDeepEqual(later, earlier);

  const query = await viewer.page.evaluate(() => location.search.slice(1));
  await using colleague = await Viewer.open(browser, `${demo.url}&${query}`);
  assert.deepEqual(await shown(colleague), later);
  await viewer.reload();
  assert.deepEqual(await shown(viewer), later);
  await viewer.page.goBack();
  await viewer.settled();
  assert.deepEqual(await shown(viewer), earlier);
});

test("the keyboard reaches everything", async () => {
  await using viewer = await Viewer.open(browser, demo.url);
  await viewer.press(null, "c", "ArrowRight", "ArrowDown");
  assert.deepEqual(await viewer.selected("call"), ["main"]);
  await viewer.press(null, "h");
  assert.match((await viewer.selected("call"))[0], /pressure\.c|MPI_/);

  await viewer.press(null, "/");
  await viewer.type("^mpi_.*all$");
  await viewer.press(null, "Enter", "Enter");
  assert.deepEqual(await viewer.selected("call"), ["MPI_Waitall"]);
  assert.match(await viewer.pane("call").locator("output").textContent(), /^[1-4] of 4$/);

  await viewer.press(null, "Escape", ",", "ArrowDown");
  assert.deepEqual(await viewer.selected("metric"), ["Visits"]);
  await viewer.press(null, "Control+k");
  await viewer.page.keyboard.type("idle threads\n");
  await viewer.settled();
  assert.deepEqual(await viewer.selected("metric"), ["Idle threads"]);

  await viewer.press(null, "o", "ArrowDown", "ArrowDown", "ArrowDown", "Enter");
  assert.ok((await viewer.rows("metric")).some((row) => row.name === "Computation"));
  await viewer.press(null, "?");
  assert.match(await viewer.page.getByRole("dialog", { name: "Keys" }).textContent(), /Follow the hot path/);
});

test("the context menu sets a root, and its chip lifts it", async () => {
  await using viewer = await Viewer.open(browser, demo.url);
  const [whole, part] = [await viewer.value("metric", "Time"), await viewer.value("call", "solve_pressure")];
  await viewer.click(viewer.row("call", "solve_pressure"), { button: "right" });
  await viewer.click(viewer.page.getByRole("button", { name: "Set as root" }));
  assertClose(await viewer.value("metric", "Time"), part);
  await viewer.click(viewer.page.getByRole("button", { name: "Root: solve_pressure" }));
  assertClose(await viewer.value("metric", "Time"), whole);
});

test("value modes and the threshold follow their controls", async () => {
  await using viewer = await Viewer.open(browser, demo.url);
  await viewer.page.getByLabel("Values of Call tree").selectOption("own-root");
  await viewer.click(viewer.page.getByLabel("Menu of Call tree"));
  const before = (await viewer.rows("call")).length;
  await viewer.page.getByLabel("Hide below").clear();
  await viewer.page.getByLabel("Hide below").pressSequentially("1.05", { delay: 30 });
  await viewer.settled();
  assert.match(await viewer.pane("call").locator(".filter").textContent(), /Below 1.05% hidden/);
  assert.ok((await viewer.rows("call")).length < before);
  assertClose(sum(await viewer.rows("call")), 100);
});

test("panes reorder and resize", async () => {
  await using viewer = await Viewer.open(browser, demo.url);
  await viewer.pane("system").locator("h2").dragTo(viewer.pane("call"));
  await viewer.settled();
  const order = await viewer.page.locator(".pane").evaluateAll((panes) => panes.map((pane) => pane.dataset.pane));
  assert.deepEqual(order, ["metric", "system", "call"]);
  await viewer.click(viewer.row("system", "MPI Rank 3"));
  assertClose(sum(await viewer.rows("call")), await viewer.value("system", "MPI Rank 3"));

  const splitter = await viewer.pane("metric").getByRole("separator").boundingBox();
  await viewer.page.mouse.move(splitter.x + 2, 400);
  await viewer.page.mouse.down();
  await viewer.page.mouse.move(250, 400);
  await viewer.page.mouse.up();
  await viewer.reload();
  assert.ok(Math.abs((await viewer.pane("metric").boundingBox()).width - 250) < 2);
});

test("rows are copied as text, with every digit", async () => {
  await using viewer = await Viewer.open(browser, demo.url, { permissions: ["clipboard-read", "clipboard-write"] });
  await viewer.press("call", "Control+c");
  const [value, unit, name] = (await viewer.page.evaluate(() => navigator.clipboard.readText())).split("\t");
  assert.deepEqual([Number(value), unit, name.trim()], [await viewer.value("call", "MPI_Waitall"), "s", "MPI_Waitall"]);
});

test("the source tab shows the selected call in colour", async () => {
  await using viewer = await Viewer.open(browser, demo.url);
  await viewer.click(viewer.row("call", "solve_pressure"));
  await viewer.tab("call", "Source");
  const first = viewer.page.locator("[data-inside]").first();
  assert.match(await first.textContent(), /solve_pressure\(/);
  const { y } = await first.boundingBox();
  assert.ok(y > 150 && y < 700, "it is scrolled into view");
  assert.ok((await viewer.page.locator("[data-inside] .keyword").count()) > 0);
});

test("the page reconnects by itself, and keeps its view", async () => {
  const env = { CUBIST_TOKEN: "kept" };
  const first = await serve([], env);
  await using viewer = await Viewer.open(browser, first.url);
  await viewer.click(viewer.row("metric", "Visits"));
  viewer.tolerated = /WebSocket connection|CONNECTION_REFUSED/;
  await first[Symbol.asyncDispose]();
  await viewer.page.getByText("Reconnecting").waitFor();
  await viewer.row("call", "set_up").click();

  await using second = await serve(["--listen", new URL(first.url).host], env);
  assert.equal(second.url, first.url);
  await viewer.page.getByText("Reconnecting").waitFor({ state: "hidden" });
  await viewer.settled();
  assert.deepEqual([await viewer.selected("metric"), await viewer.selected("call")], [["Visits"], ["set_up"]]);
});
