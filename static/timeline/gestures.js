// What the wheel, a drag and a click do on the canvas, the ruler, the minimap and the bar of the rows.

import { around, one } from "../dom.js";
import { zoomToPicked } from "./commands.js";
import { frame } from "./picture.js";
import { bounds, change, clamp, isZoomed, panBy, rows, showRows, shown } from "./view.js";
import { written, zoomBy, zoomRows, zoomTo } from "./view.js";

/** @import { Range } from "./view.js" */

const stage = one("#stage");
const [leastDrag, gesturePause] = [4, 500];
let lastTurn = 0;

/**
 * @param {MouseEvent} event
 * @param {HTMLElement} element
 * @returns {{x: number, y: number, across: number, down: number}} in pixels, and as shares
 */
export function positionIn(event, element) {
  const { left, top, width, height } = element.getBoundingClientRect();
  const [x, y] = [event.clientX - left, event.clientY - top];
  return { x, y, across: x / width, down: y / height };
}

/**
 * @param {number} share
 * @param {Range} range
 */
function timeAt(share, [from, to]) {
  return from + clamp(share, 0, 1) * (to - from);
}

/** @param {number} y */
function laneAt(y) {
  return frame?.lanes.find((lane) => lane.type !== "title" && y >= lane.y && y < lane.y + lane.height);
}

/** @param {WheelEvent} event */
function turn(event) {
  event.preventDefault();
  const unit = [1, 33, 400][event.deltaMode];
  const [right, down] = [unit * event.deltaX, unit * event.deltaY];
  const fleeting = event.timeStamp - lastTurn < gesturePause; // one gesture is one step back
  const factor = Math.exp(clamp(down * (event.ctrlKey && Math.abs(down) < 50 ? 0.01 : 0.003), -1, 1)); // a pinch has Ctrl
  const [{ y, across }, [first, count]] = [positionIn(event, stage), rows()];
  const besideRows = around(event, "#labels, #rowbar");
  lastTurn = event.timeStamp;
  if (event.altKey || (besideRows && (event.ctrlKey || count === bounds.locations))) {
    zoomRows(factor, laneAt(y)?.location ?? first + count - 1, fleeting);
  } else if (besideRows) {
    showRows(first + Math.sign(down) * Math.max(1, (count * Math.abs(down)) / 600), count, fleeting);
  } else if (event.shiftKey || Math.abs(right) > Math.abs(down)) {
    panBy((right || down) / stage.clientWidth, fleeting);
  } else {
    zoomBy(factor, around(event, "#minimap") ? 0.5 : clamp(across, 0, 1), fleeting);
  }
}

/**
 * @typedef {ReturnType<typeof positionIn>} Position
 * @param {HTMLElement} element
 * @param {(start: Position, event: PointerEvent) => (now: Position, fleeting: boolean) => void} begin
 * @param {(at: Position) => void} [click]
 */
function onDrag(element, begin, click) {
  element.addEventListener("pointerdown", (down) => {
    if (down.button > 1 || !down.isPrimary || around(down, "button")) return;
    const start = positionIn(down, element);
    const [move, dragging] = [begin(start, down), new AbortController()];
    let moved = false;
    element.setPointerCapture(down.pointerId);
    /** @param {PointerEvent} event */
    const follow = (event) => {
      const now = positionIn(event, element);
      if (event.pointerId !== down.pointerId) dragging.abort(); // it is a pinch
      if (dragging.signal.aborted || (!moved && Math.hypot(now.x - start.x, now.y - start.y) < leastDrag)) return;
      move(now, moved);
      moved = true;
    };
    element.addEventListener("pointermove", follow, dragging);
    element.addEventListener("pointerup", () => moved || click?.(start), dragging);
    element.addEventListener("lostpointercapture", () => dragging.abort(), dragging);
  });
}

/**
 * @param {number} a
 * @param {number} b
 * @returns {Range}
 */
function ordered(a, b) {
  return [Math.min(a, b), Math.max(a, b)];
}

/** @type {Parameters<typeof onDrag>[1]} */
function selecting(start) {
  const anchor = timeAt(start.across, shown());
  return (now, fleeting) => {
    const time = timeAt(now.across, shown());
    if (time !== anchor) change({ select: written(ordered(anchor, time)) }, fleeting);
  };
}

/** @type {Parameters<typeof onDrag>[1]} */
function panning(start) {
  const [[from, to], [first, count]] = [shown(), rows()];
  return (now, fleeting) => {
    const shift = (start.across - now.across) * (to - from);
    zoomTo([from + shift, to + shift], fleeting);
    showRows(first + (start.down - now.down) * count, count, true);
  };
}

/** @param {Position} at */
function pick({ x, y, across }) {
  const lane = laneAt(y);
  const rare = frame?.rare.find((box) => box.y === lane?.y && Math.abs(box.left - x) <= 3);
  const visit = lane && [lane.run, lane.location, lane.level ?? 0, timeAt(across, shown())].join();
  change({ visit: rare?.visit ?? visit, select: undefined });
}

/** @type {Parameters<typeof onDrag>[1]} */
function movingLens(start) {
  const [[from, to], anchor] = [shown(), timeAt(start.across, bounds.extent)];
  const reach = (4 * (bounds.extent[1] - bounds.extent[0])) / stage.clientWidth;
  const holdsLens = isZoomed() && anchor >= from - reach && anchor <= to + reach;
  return (now, fleeting) => {
    const time = timeAt(now.across, bounds.extent);
    zoomTo(holdsLens ? [from + time - anchor, to + time - anchor] : ordered(anchor, time), fleeting);
  };
}

/** @param {Position} at */
function centreLens({ across }) {
  const [[from, to], time] = [shown(), timeAt(across, bounds.extent)];
  zoomTo([time - (to - from) / 2, time + (to - from) / 2]);
}

function watchPinch() {
  let spread = 0;
  stage.addEventListener("touchstart", () => (spread = 0), { passive: true });
  stage.addEventListener("touchmove", ({ touches: [a, b] }) => {
    if (!b) return;
    const [now, { left, width }] = [Math.max(20, Math.abs(a.clientX - b.clientX)), stage.getBoundingClientRect()];
    if (spread) zoomBy(spread / now, ((a.clientX + b.clientX) / 2 - left) / width, true);
    spread = now;
  });
}

export function watchGestures() {
  one("#chart").addEventListener("wheel", turn, { passive: false });
  const pans = (/** @type {PointerEvent} */ event) =>
    event.shiftKey || event.button === 1 || event.pointerType === "touch";
  onDrag(stage, (start, event) => (pans(event) ? panning : selecting)(start, event), pick);
  onDrag(one("#ruler"), selecting);
  onDrag(one("#minimap"), movingLens, centreLens);
  onDrag(one("#rowbar"), (start) => {
    const [first, count] = rows();
    return (now, fleeting) => showRows(first + (now.down - start.down) * bounds.locations, count, fleeting);
  });
  stage.addEventListener("dblclick", zoomToPicked);
  watchPinch();
}
