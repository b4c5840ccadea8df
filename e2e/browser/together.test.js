import assert from "node:assert/strict";
import { join } from "node:path";
import { after, test } from "node:test";
import { Viewer, assertAccessible, launch, scratch, serve } from "./harness.js";

const browser = await launch();
after(() => browser.close());

const env = { CUBIST_TOKEN: "kept", USER: "first.owner" };
const start = (name, ...args) => serve(["--data", join(scratch, name), ...args], env);
const button = (viewer, name) => viewer.page.getByRole("button", { name, exact: true });
const panes = (viewer) => Promise.all(["metric", "call", "system"].map((axis) => viewer.rows(axis)));
const selects = (viewer, axis, name) =>
  viewer.row(axis, name).and(viewer.page.locator("[aria-selected=true]")).waitFor();
const faces = (viewer) => viewer.page.getByRole("group", { name: "Also here" }).getByRole("button");

async function write(viewer, text) {
  if (await viewer.page.locator("#company").isHidden()) await viewer.press("call", "a");
  await viewer.page.getByRole("textbox", { name: "Note" }).fill(text);
  await viewer.page.keyboard.press("Control+Enter");
}

test("viewers see each other, and one follows the other until it moves", async () => {
  await using server = await start("following");
  await using leader = await Viewer.open(browser, server.url);
  {
    await using follower = await Viewer.open(browser, server.url);
    await leader.click(leader.row("call", "solve_pressure"));
    await follower.row("call", "solve_pressure").getByTitle("first.owner").waitFor();

    await faces(follower).click();
    await selects(follower, "call", "solve_pressure");
    await leader.click(leader.row("metric", "Visits"));
    await leader.tab("call", "Flat");
    await follower.pane("call").getByRole("tab", { name: "Flat", selected: true }).waitFor();
    assert.deepEqual(await panes(follower), await panes(leader));

    await follower.click(follower.row("metric", "Time"));
    await faces(follower).and(follower.page.locator("[aria-pressed=false]")).waitFor();
    await leader.click(leader.row("metric", "Peak memory"));
    await follower.row("metric", "Peak memory").getByTitle("first.owner").waitFor();
    assert.deepEqual(await follower.selected("metric"), ["Time"]);
  }
  await faces(leader).waitFor({ state: "detached" });
});

test("a note reaches everyone, marks its rows, keeps its view and takes replies", async () => {
  await using server = await start("notes");
  await using author = await Viewer.open(browser, server.url);
  await using reader = await Viewer.open(browser, server.url);
  const text = '<img src=x onerror="throw 1"> is slow';
  await author.click(author.row("call", "solve_pressure"));
  await author.click(author.row("system", "MPI Rank 3"));
  await write(author, text);
  await reader.row("system", "MPI Rank 3").locator(".noted.here").waitFor();
  await reader.row("call", "solve_pressure").locator(".noted.here").waitFor();
  assert.equal(await reader.row("call", "advance_momentum").locator(".noted").count(), 0);

  await button(reader, "Notes and colleagues").click();
  await reader.page.getByText(text).waitFor();
  await reader.click(reader.page.getByRole("link", { name: "Time · solve_pressure · MPI Rank 3" }));
  assert.deepEqual(await panes(reader), await panes(author));
  await reader.page.getByRole("textbox", { name: "Reply" }).fill("Half is serial.");
  await button(reader, "Reply").click();
  await author.page.getByText("Half is serial.").waitFor();
  await assertAccessible(author);

  await reader.press("metric", "s"); // the stored metrics have the same call paths
  await reader.row("call", "solve_pressure").locator(".noted.here").waitFor();
});

test("company and notes come back after a restart, and a draft is not lost", async () => {
  const first = await start("restart");
  await using author = await Viewer.open(browser, first.url);
  await using reader = await Viewer.open(browser, first.url);
  author.tolerated = reader.tolerated = /WebSocket connection|CONNECTION_REFUSED/;
  await write(author, "before");
  await author.page.locator("#threads").getByText("before").waitFor();
  await first[Symbol.asyncDispose]();
  await author.page.getByText("Reconnecting").waitFor();
  await write(author, "meanwhile");

  await using second = await start("restart", "--listen", new URL(first.url).host);
  assert.equal(second.url, first.url);
  await button(reader, "Notes and colleagues").click();
  await reader.page.locator("#threads").getByText("meanwhile").waitFor();
  assert.equal(await reader.page.locator("#threads article").count(), 2);
  await faces(reader).waitFor();
  await reader.row("call", "MPI_Waitall").locator(".noted.here").waitFor();
});

test("deleting an experiment closes its open pages", async () => {
  await using server = await start("trash");
  await using viewer = await Viewer.open(browser, server.url);
  viewer.tolerated = /404/;
  const entry = viewer.page.url().replace(/\/e\/([^.?]+).*/, "/api/experiments/$1");
  await fetch(entry, { method: "DELETE", headers: { Authorization: `Bearer ${env.CUBIST_TOKEN}` } });
  await viewer.page.getByRole("heading", { name: "This experiment is in the trash" }).waitFor();
});
