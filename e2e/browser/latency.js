// Times clicks, keys and scrolling in Chromium on each profile named, and prints a Markdown table.
// Usage: node e2e/browser/latency.js [--stored] [--verbose] [--against BASELINE] PROFILE…

import assert from "node:assert/strict";
import { basename } from "node:path";
import { setTimeout } from "node:timers/promises";
import { parseArgs } from "node:util";
import { linksOf } from "./comparisons.js";
import { Viewer, launch, quantile, serve } from "./harness.js";

const { values: options, positionals: profiles } = parseArgs({
  options: { stored: { type: "boolean" }, verbose: { type: "boolean" }, against: { type: "string" } },
  allowPositionals: true,
});

// Inputs come this many milliseconds apart, and the benchmark's own work stays out of that time.
const pace = 120;

/** Runs in the page. It notes the time from each input to the end of the frame that draws the server's answer. */
function stopwatch() {
  let start;
  window.latencies = [];
  for (const type of ["keydown", "pointerup"]) addEventListener(type, (event) => (start = event.timeStamp), true);
  new MutationObserver(() => {
    if (document.body.ariaBusy !== "false" || start === undefined) return;
    const from = start;
    start = undefined;
    const stop = () => window.latencies.push(performance.now() - from);
    requestAnimationFrame(() => scheduler.postTask(stop, { priority: "user-blocking" }));
  }).observe(document.body, { attributeFilter: ["aria-busy"] });
}

/** Runs in the page. It scrolls like a fast wheel, and returns each frame's length and how many had a gap. */
async function scrollQuickly() {
  const body = document.getElementById("call-body");
  const { top, bottom } = body.getBoundingClientRect();
  const frames = [];
  let gaps = 0;
  for (let before = await new Promise(requestAnimationFrame); frames.length < 240;) {
    body.scrollTop += 100;
    const now = await new Promise(requestAnimationFrame);
    const rows = body.querySelector(".window").children;
    const atEnd = body.scrollTop + body.clientHeight >= body.scrollHeight - 1;
    const short = rows[rows.length - 1].getBoundingClientRect().bottom < bottom - 1 && !atEnd;
    if (short || rows[0].getBoundingClientRect().top > top + 1) gaps++;
    frames.push(now - before);
    before = now;
  }
  return { frames, gaps };
}

class Tour {
  times = { usual: [], first: [] };
  seed = 1;

  constructor(viewer) {
    this.viewer = viewer;
  }

  async time(what, act, kind = "usual") {
    await act();
    await setTimeout(pace);
    await this.viewer.settled();
    const taken = await this.viewer.page.evaluate(() => window.latencies.splice(0));
    this.times[kind].push(...taken);
    if (options.verbose) console.error(what, kind, taken.map(Math.round).join());
  }

  async keys(axis, ...keys) {
    await this.viewer.page.locator(`#${axis}-body`).focus();
    for (const key of keys) await this.time(`${axis} ${key}`, () => this.viewer.page.keyboard.press(key));
  }

  async clicks(axis, count) {
    const selector = `#${axis}-body :is(.list, image, .picture)`;
    for (let i = 0; i < count; i++) {
      const [frame, content] = await Promise.all(
        [`#${axis}-body`, selector].map((each) => this.viewer.page.locator(each).last().boundingBox()),
      );
      this.seed = (this.seed * 48271) % 2147483647;
      const y = frame.y + 14 + (this.seed % Math.max(1, Math.min(frame.height, content.height) - 20));
      await this.viewer.page.mouse.move(frame.x + frame.width / 2, y);
      await setTimeout(pace);
      await this.time(`${axis} click`, () => this.viewer.page.mouse.click(frame.x + frame.width / 2, y));
    }
  }

  /** Selects each metric in turn, and then expands it. */
  async metrics(kind) {
    const press = (key) => this.time(`metric ${key}`, () => this.viewer.page.keyboard.press(key), kind);
    await this.keys("metric", "c");
    await press("Home");
    for (let steps = 0; ; steps++) {
      const rows = await this.viewer.rows("metric");
      assert.ok(steps < 1000, `the keys do not reach the last metric: ${JSON.stringify(rows)}`);
      if (await this.viewer.page.locator("#metric-body [data-cursor][aria-expanded=false]").count()) {
        await press("ArrowRight");
      } else if (rows.at(-1).selected) return;
      await press("ArrowDown");
    }
  }

  async run() {
    const down = (count) => Array(count).fill("ArrowDown");
    await this.metrics("first");
    await this.metrics("usual");
    await this.keys("metric", "c", "Home");
    await this.keys("call", "c", "ArrowRight", ...down(6), "h", "e", ...down(6), "PageDown", "End", "Home", "3", "m");
    await this.clicks("call", 15);
    await this.keys("system", "ArrowDown", "ArrowDown", "ArrowRight", ...down(5), "h", "Escape");
    for (let tab = 0; tab < 2; tab++) {
      await this.keys("system", "]");
      await this.clicks("system", 3);
      await this.keys("system", "Escape");
      await this.keys("call", ...down(8));
    }
    await this.keys("system", "[", "[");
    for (let tab = 0; tab < 3; tab++) {
      await this.keys("call", "]");
      await this.clicks("call", 5);
    }
    await this.keys("call", "[", "[", "[", "e", "Home");
  }
}

const query = options.stored ? "&view=stored" : "";
const browser = await launch();
console.log(
  "| Profile | Inputs | Median | 95% | Longest | First use of a metric, longest | Scrolling frame, 95% | Frames with a gap | Memory |",
);
console.log("| --- ".repeat(9) + "|");
for (const profile of profiles) {
  await using server = await serve([options.against ?? [], profile].flat());
  const link = options.against ? (await linksOf(server, 2)).together : server.url;
  const asked = performance.now();
  await (await fetch(link + query)).text(); // a file that comes from the disk can take longer than the browser waits
  if (options.verbose) console.error("first page", Math.round(performance.now() - asked));
  await using viewer = await Viewer.open(browser, link + query);
  await viewer.page.evaluate(stopwatch);
  const tour = new Tour(viewer);
  await tour.run();
  const { frames, gaps } = await viewer.page.evaluate(scrollQuickly);
  const memory = server.megabytes();
  const { usual, first } = tour.times;
  const times = [
    quantile(usual, 0.5),
    quantile(usual, 0.95),
    quantile(usual, 1),
    quantile(first, 1),
    quantile(frames, 0.95),
  ];
  const cells = [basename(profile, ".cubex"), usual.length, ...times.map((time) => `${time} ms`)];
  console.log(`| ${cells.join(" | ")} | ${gaps} of ${frames.length} | ${memory.toFixed(0)} MB |`);
}
await browser.close();
