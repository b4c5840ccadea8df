// Times opening, zooming and panning the timeline of each trace named, in Chromium, and prints a Markdown table.
// Usage: node e2e/browser/timeline-latency.js [--verbose] TRACE…

import { basename } from "node:path";
import { setTimeout } from "node:timers/promises";
import { parseArgs } from "node:util";
import { launch, quantile, serve } from "./harness.js";
import { timelinesOf } from "./timelines.js";

const { values: options, positionals: traces } = parseArgs({
  options: { verbose: { type: "boolean" } },
  allowPositionals: true,
});

// Inputs come this many milliseconds after the picture before.
const pace = 150;

/** Runs in the page. It notes the time from each input to the end of the frame that paints the server's answer. */
function stopwatch() {
  let start = 0;
  Object.assign(window, { answered: Promise.withResolvers() });
  new MutationObserver(() => {
    if (document.querySelector("[data-kind]:not([hidden])")) window.firstRows ??= performance.now();
  }).observe(document, { attributeFilter: ["hidden"], subtree: true });
  for (const type of ["keydown", "wheel"]) addEventListener(type, (event) => (start = event.timeStamp), true);
  new MutationObserver(() => {
    const stage = document.getElementById("stage");
    if (stage?.ariaBusy !== "false" || start === undefined) return;
    const from = start;
    start = undefined;
    const stop = () => window.answered.resolve(performance.now() - from);
    requestAnimationFrame(() => scheduler.postTask(stop, { priority: "user-blocking" }));
  }).observe(document, { attributeFilter: ["aria-busy"], subtree: true });
}

/** Runs in the page. */
async function latency() {
  const taken = await window.answered.promise;
  window.answered = Promise.withResolvers();
  return taken;
}

/** Zooms from all of the time to single calls and back, with a pan at each step, on all rows and then on fewer. */
async function tour(page) {
  const times = [];
  const time = async (what, act) => {
    await setTimeout(pace);
    await act();
    times.push(await page.evaluate(latency));
    if (options.verbose) console.error(what, Math.round(times.at(-1)), new URL(page.url()).search);
  };
  await page.mouse.move(520, 300);
  for (const rows of ["all", "fewer"]) {
    for (const [direction, key] of [
      [-1, "ArrowRight"],
      [1, "ArrowLeft"],
    ]) {
      for (let step = 0; step < 10; step++) {
        if (direction > 0) await time("pan", () => page.keyboard.press(key));
        await time(`zoom ${rows}`, () => page.mouse.wheel(0, 300 * direction));
        if (direction < 0) await time("pan", () => page.keyboard.press(key));
      }
    }
    await time("rows", () => page.keyboard.press("]"));
  }
  return times;
}

const browser = await launch();
console.log("| Trace | First rows | All rows | Summary | Zooms and pans | Median | 95% | Longest | Memory |");
console.log("| --- ".repeat(9) + "|");
for (const trace of traces) {
  await using server = await serve([trace]);
  await using context = await browser.newContext({ viewport: { width: 1440, height: 860 } });
  const page = await context.newPage();
  await page.addInitScript(stopwatch);
  const [link] = Object.values(await timelinesOf(server));
  await page.goto(link);
  const first = await page.evaluate(latency);
  await page.locator("#details table").waitFor({ timeout: 0 });
  const read = await page.evaluate(() => performance.now());
  const times = await tour(page);
  const seconds = [await page.evaluate(() => window.firstRows), first, read].map(
    (time) => `${(time / 1000).toFixed(2)} s`,
  );
  const spread = [0.5, 0.95, 1].map((share) => `${quantile(times, share)} ms`);
  console.log(
    `| ${[basename(trace), ...seconds, times.length, ...spread].join(" | ")} | ${server.megabytes().toFixed(0)} MB |`,
  );
}
await browser.close();
