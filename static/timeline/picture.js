// Keeps the canvas and the details in step with the view. Until a frame comes, the one before it is stretched.

import { one } from "../dom.js";
import { swap } from "../morph.js";
import { isDark } from "../theme.js";
import { paintMinimap, paintRuler, placeMarks } from "./axis.js";
import { forgetColours } from "./colours.js";
import { placeRowBar, showLabels, showLegend } from "./labels.js";
import { paint } from "./paint.js";
import { ask, fetchFrame, oneAtATime } from "./server.js";
import { bounds, shown } from "./view.js";

// The details wait for a pause, so that they take no time from a zoom that is under way.
const [detailsDelay, retryDelay] = [120, 1500];

/** @type {import("./server.js").Frame | undefined} the one that is painted */
export let frame;
let [retry, detailsTimer] = [0, 0];
/** @type {AbortController | undefined} of the details that are awaited */
let awaited;

/** @param {unknown} [failure] */
function status(failure) {
  const text =
    failure instanceof Error && failure.cause === "refused" ? failure.message : failure ? "Reconnecting…" : "";
  if (one("#connection").textContent !== text) one("#connection").textContent = text;
}

const fetchAndPaint = oneAtATime(async () => {
  clearTimeout(retry);
  const begun = performance.now();
  const wasChanging = frame?.changing || one("#connection").textContent !== "";
  try {
    frame = await fetchFrame();
  } catch (failure) {
    status(failure);
    retry = setTimeout(renew, retryDelay);
    return;
  }
  Object.assign(bounds, { extent: frame.extent, opening: frame.opening, tick: frame.tick, locations: frame.locations });
  status();
  repaint();
  // Frames must leave most of the server's time to the reading.
  const pause = frame.progress < 1 ? Math.min(4 * (performance.now() - begun), retryDelay) : retryDelay / 2;
  if (frame.changing) retry = setTimeout(renew, frame.complete ? pause : 0);
  if (wasChanging && frame.progress === 1) renewDetails();
});

async function renew() {
  await fetchAndPaint();
  showBusy();
}

function showBusy() {
  one("#stage").ariaBusy = String(fetchAndPaint.busy);
  document.body.ariaBusy = String(fetchAndPaint.busy || Boolean(awaited) || (frame?.progress ?? 1) < 1);
}

function repaint() {
  if (!frame) return;
  paint(one("#lanes"), frame);
  paintMinimap(frame);
  showLabels(frame);
  showLegend(frame);
  followView();
}

function followView() {
  if (!frame) return;
  const [[from, to], [first, last]] = [shown(), frame.shown];
  const stretch = `translateX(${(100 * (first - from)) / (to - from)}%) scaleX(${(last - first) / (to - from)})`;
  one("#lanes").style.transform = from === first && to === last ? "" : stretch;
  paintRuler();
  placeMarks();
  placeRowBar();
}

function renewDetails() {
  clearTimeout(detailsTimer);
  awaited?.abort();
  const own = (awaited = new AbortController());
  detailsTimer = setTimeout(async () => {
    const answer = ask("details", isDark() ? { dark: 1 } : {}, own.signal).then((response) => response.text());
    const html = await answer.catch(() => ""); // the frame fails too, and says so
    if (own !== awaited) return;
    if (html) swap(html, false);
    awaited = undefined;
    showBusy();
  }, detailsDelay);
}

/** Shows the view as it now stands. */
export function refresh() {
  followView();
  renew();
  renewDetails();
  showBusy();
}

export function recolour() {
  forgetColours();
  repaint();
  renewDetails();
  showBusy();
}
