// The timeline, on traces that Score-P recorded.

import assert from "node:assert/strict";
import { join } from "node:path";
import { after, before, describe, test } from "node:test";
import { Viewer, assertAccessible, corpus, launch, needsCorpus, serve } from "./harness.js";
import { timelinesOf } from "./timelines.js";

describe("the timeline", needsCorpus, () => {
  let browser, server, links;
  before(async () => {
    browser = await launch();
    server = await serve(["measured/waits", "traces/ping-pong-papi"].map((name) => join(corpus, name)));
    links = await timelinesOf(server);
  });
  after(() => Promise.all([browser.close(), server[Symbol.asyncDispose]()]));

  const settled = (viewer) => viewer.page.locator("body[aria-busy=false]").waitFor();

  async function open(query, name = "waits", options = {}) {
    const viewer = await Viewer.open(browser, `${links[name]}&${query}`, options);
    viewer.settled = () => settled(viewer);
    await viewer.settled();
    return viewer;
  }

  /** Waits until the address has a key with a value that matches, and returns that. */
  async function param({ page }, key, pattern = /./) {
    await page.waitForURL((url) => pattern.test(url.searchParams.get(key) ?? ""));
    return new URL(page.url()).searchParams.get(key);
  }

  /** Returns the point of the window at a share of the canvas's width, in the row of a rank. */
  async function pointAt({ page }, share, rank) {
    const stage = await page.locator("#stage").boundingBox();
    const row = await page.getByRole("button", { name: `MPI Rank ${rank}` }).boundingBox();
    return [stage.x + share * stage.width, row.y + 8];
  }

  function colourAt({ page }, point) {
    return page.locator("#lanes").evaluate((canvas, [x, y]) => {
      const { left, top } = canvas.getBoundingClientRect();
      const pixel = [x - left, y - top].map((length) => length * devicePixelRatio);
      const [red, , blue] = canvas.getContext("2d").getImageData(...pixel, 1, 1).data;
      return red > blue ? "warm" : "blue";
    }, point);
  }

  const call = ({ page }) => page.getByRole("region", { name: "Picked call" }).innerText();

  // In late_sender, rank 0 works from 0.29 to 0.49 s, while rank 1 waits for its message.
  test("paints who works and who waits, and says what lies under the pointer", async () => {
    await using viewer = await open("zoom=0.3,0.5", "waits", { deviceScaleFactor: 2 });
    assert.equal(await colourAt(viewer, await pointAt(viewer, 0.5, 0)), "warm");
    const waiting = await pointAt(viewer, 0.5, 1);
    assert.equal(await colourAt(viewer, waiting), "blue");
    await viewer.page.mouse.move(...waiting);
    await viewer.page.locator("#tip").getByText("Late sender: 200 ms, for MPI Rank 0").waitFor();
    await viewer.page.mouse.click(...waiting);
    await viewer.settled();
    assert.match(await call(viewer), /MPI_Recv\s+200 ms.*late_sender/s);
    await assertAccessible(viewer);
  });

  test("keeps its zoom, rows and stacks in the address", async () => {
    await using viewer = await open("");
    const { page } = viewer;
    await page.mouse.move(...(await pointAt(viewer, 0.25, 1)));
    await page.mouse.wheel(0, -300);
    const [from, to] = (await param(viewer, "zoom")).split(",").map(Number);
    assert.ok(to - from < 1 && Math.abs(from + 0.25 * (to - from) - 0.25 * 1.668) < 0.01, "the pointer's time stays");
    await viewer.click(page.getByRole("button", { name: "MPI Rank 1", expanded: true }));
    await viewer.press(undefined, "]");
    assert.equal(await param(viewer, "rows"), "0,1");
    await viewer.reload();
    assert.deepEqual(await page.locator("#labels button").evaluateAll((all) => all.map((b) => b.ariaExpanded)), [
      "true",
      "false",
    ]);
    await page.goBack();
    await page.getByRole("button", { name: "MPI Rank 3" }).waitFor();
    await viewer.press(undefined, "0");
    assert.equal(await page.getByLabel("Time shown").innerText(), "1.67 s shown");
  });

  test("sums up a dragged interval, and opens the panes on it", async () => {
    await using viewer = await open("zoom=0.2,0.6");
    const { page } = viewer;
    await page.mouse.move(...(await pointAt(viewer, 0.25, 0)));
    await page.mouse.down();
    await page.mouse.move(...(await pointAt(viewer, 0.5, 2)), { steps: 3 });
    await page.mouse.up();
    await viewer.settled();
    assert.equal(await page.getByLabel("Time selected").innerText(), "100 ms");
    const seconds = Number(
      await page.locator("tr", { hasText: "MPI_Recv" }).locator("td").first().getAttribute("data-value"),
    );
    assert.ok(Math.abs(seconds - 0.1) < 1e-9, `${seconds}`);
    await viewer.click(page.getByRole("link", { name: "Open in the panes" }));
    assert.ok(Math.abs((await viewer.value("metric", "Time")) - 0.4) < 1e-9);
    await viewer.click(page.getByRole("button", { name: /During 0.300/ }));
    await viewer.row("metric", "Time").getByText("6.67").waitFor();
  });

  test("leads from a wait state to its worst instance in one click, and to its cause in another", async () => {
    await using viewer = await open("");
    const { page } = viewer;
    await page.goto(links.waits.replace("/timeline?", ".waits?metric=mpi_latesender&"));
    await page.locator(".pane[data-pane=metric]").getByRole("link", { name: "Worst instances" }).click();
    await param(viewer, "wait");
    await viewer.settled();
    assert.match(await call(viewer), /MPI_Recv\s+200 ms\s+MPI Rank 1/);
    await viewer.click(page.getByRole("link", { name: "Show the cause" }));
    assert.match(await call(viewer), /work\s+200 ms\s+MPI Rank 0.*late_sender/s);
    await assertAccessible(viewer);
  });

  test("finds a function, and shows messages and counters", async () => {
    await using viewer = await open("tab=messages", "ping-pong-papi");
    const { page } = viewer;
    await page.getByText("16 messages").waitFor();
    await page.getByRole("img", { name: "Bytes from each rank" }).waitFor();
    await viewer.press(undefined, "/");
    await viewer.type("mpi_send");
    assert.equal(await page.locator("#matches").innerText(), "16 visits");
    await viewer.press(undefined, "Enter");
    assert.match(await call(viewer), /MPI_Send.*MPI Rank 0/s);
    await page.getByRole("button", { name: "Counters" }).click();
    await viewer.click(page.getByLabel("PAPI_TOT_CYC"));
    assert.match(await page.locator("#titles").innerText(), /PAPI_TOT_CYC · 0\/s to [\d.]+ G\/s/);
  });

  test("has room for its rows on a phone", async () => {
    await using viewer = await open("zoom=0.3,0.5", "waits", { viewport: { width: 400, height: 800 } });
    assert.ok((await viewer.page.locator("#stage").boundingBox()).height > 200);
    assert.equal(await colourAt(viewer, await pointAt(viewer, 0.8, 0)), "warm");
  });

  test("stacks two traces, and takes a follower along", async () => {
    await using leader = await open("");
    await using follower = await open("");
    await follower.page.locator("#faces [data-follow]").click();
    await leader.page.getByLabel("Second trace").selectOption({ label: "ping-pong-papi" });
    await leader.page.locator("#titles").getByText("ping-pong-papi").waitFor();
    await leader.press(undefined, "+");
    assert.equal(await param(follower, "zoom"), await param(leader, "zoom"));
    await follower.page.locator("#titles").getByText("ping-pong-papi").waitFor();
  });

  test("closes when its experiment is deleted", async () => {
    await using viewer = await open("", "ping-pong-papi");
    await using other = await open("", "ping-pong-papi");
    await viewer.page.locator("#faces [data-follow]").waitFor(); // so both sockets are open
    viewer.tolerated = other.tolerated = /404/;
    const link = new URL(links["ping-pong-papi"]);
    await fetch(link.href.replace(/\/e\/([^./]+).*/, "/api/experiments/$1"), {
      method: "DELETE",
      headers: { Authorization: `Bearer ${link.searchParams.get("token")}` },
    });
    await viewer.page.getByRole("heading", { name: "There is no such timeline" }).waitFor();
  });
});

test("the demo has a trace, whose waits are found without asking", async () => {
  await using browser = await launch();
  await using demo = await serve();
  await using viewer = await Viewer.open(browser, `${(await timelinesOf(demo))["plume-traced"]}&tab=waits`);
  assert.match(await viewer.page.locator("#details .waits a").first().innerText(), /Late sender/i);
});
