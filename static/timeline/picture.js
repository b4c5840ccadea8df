// Keeps the canvas and the details in step with the view.
//
// Each change asks for a frame. If that is slow to come, the one before it is stretched meanwhile. What can wait comes
// after a pause, and is given up at the next change: the details, a sharper frame, and news of the reading.

import { one } from "../dom.js";
import { swap } from "../morph.js";
import { isDark } from "../theme.js";
import { paintMinimap, paintRuler, placeMarks } from "./axis.js";
import { forgetColours } from "./colours.js";
import { placeRowBar, showLabels, showLegend } from "./labels.js";
import { paint } from "./paint.js";
import { Errand, ask, canvasSize, fetchFrame } from "./server.js";
import { bounds, open, query, shown } from "./view.js";

/** @import { Frame } from "./server.js" */

const [stretchDelay, pause, newsDelay, retryDelay] = [50, 200, 700, 1500];

/** @type {Frame | undefined} the one that is painted */
export let frame;
/** @type {AbortController | undefined} of what follows the pause, while any of it is left */
let later;
let [asked, stretching] = ["", 0];

/** @param {unknown} [failure] */
function status(failure) {
  const refusal = failure instanceof Error && failure.cause === "refused" && failure.message;
  const text = failure ? refusal || "Reconnecting…" : "";
  if (one("#connection").textContent !== text) one("#connection").textContent = text;
}

function showBusy() {
  one("#stage").ariaBusy = String(painting.busy || !frame?.complete);
  document.body.ariaBusy = String(painting.busy || Boolean(later));
}

/** @param {Frame} fresh */
function take(fresh) {
  const isNews = !frame || frame.progress < 1 || `${[frame.width, frame.extent]}` !== `${[fresh.width, fresh.extent]}`;
  frame = fresh;
  Object.assign(bounds, { extent: frame.extent, opening: frame.opening, tick: frame.tick, locations: frame.locations });
  status();
  if (isNews) paintMinimap(frame);
  repaint(frame);
}

/** @param {Frame} frame */
function repaint(frame) {
  followView();
  paint(one("#lanes"), frame);
  showLabels(frame);
  showLegend(frame);
}

function followView() {
  clearTimeout(stretching);
  if (!frame) return;
  paintRuler();
  const [[from, to], [first, last]] = [shown(), frame.shown];
  const stretch = `translateX(${(100 * (first - from)) / (to - from)}%) scaleX(${(last - first) / (to - from)})`;
  one("#lanes").style.transform = from === first && to === last ? "" : stretch;
  placeMarks();
  placeRowBar();
}

const painting = new Errand(() =>
  fetchFrame({}).then(take, (failure) => {
    asked = "";
    status(failure);
  }),
);

/**
 * @param {number} milliseconds
 * @param {AbortSignal} signal
 */
function sleep(milliseconds, signal) {
  return new Promise((resolve) => setTimeout(resolve, milliseconds)).then(() => signal.throwIfAborted());
}

/** @param {AbortSignal} signal */
async function showDetails(signal) {
  swap(await (await ask("details", isDark() ? { dark: 1 } : {}, signal)).text(), false);
  // The link of a wait state in the panes names only the metric and the calls. It leads on to their worst instance.
  const [now, worst] = [query(), one("#details .waits a")?.getAttribute("href")];
  if (worst && now.has("metric") && !now.has("wait") && !now.has("zoom")) open(worst.slice(1), true, false);
}

/** @param {AbortSignal} signal */
async function complete(signal) {
  const renew = async (/** @type {Record<string, number>} */ more) => {
    take(await fetchFrame(more, signal));
    asked = wanted();
    showBusy();
  };
  if (!asked) await renew({});
  while (frame && frame.progress < 1) {
    if (frame.complete) await sleep(newsDelay, signal); // frames take the server's time from the reading
    await renew({ patience: 700 });
  }
  await showDetails(signal);
  if (frame?.rough) await renew({ sharp: 1 });
  while (frame?.changing) {
    await sleep(newsDelay, signal);
    await renew({ sharp: 1 });
    await showDetails(signal);
  }
  status();
}

/** @returns {string} what a frame depends on */
function wanted() {
  const now = query();
  for (const key of ["select", "tab"]) now.delete(key);
  return `${now} ${Object.values(canvasSize())}`;
}

/** Shows the view as it now stands. */
export async function refresh() {
  later?.abort();
  const own = (later = new AbortController());
  clearTimeout(stretching);
  if (wanted() === asked || painting.busy) followView();
  else stretching = setTimeout(followView, stretchDelay);
  if (wanted() !== asked) painting.request();
  asked = wanted();
  showBusy();
  await painting.done;
  showBusy();
  for (let delay = frame?.complete ? pause : 0; later === own; delay = retryDelay) {
    try {
      await sleep(delay, own.signal);
      await complete(own.signal);
      if (later === own) later = undefined;
    } catch (failure) {
      if (!own.signal.aborted) status(failure);
    }
  }
  showBusy();
}

export function recolour() {
  forgetColours();
  if (frame) {
    paintMinimap(frame);
    repaint(frame);
  }
  refresh();
}
