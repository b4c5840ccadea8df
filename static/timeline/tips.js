// Says what lies under the pointer. A frame describes its arrows, and the server is asked about all else.

import { around, one, showAt } from "../dom.js";
import { positionIn } from "./gestures.js";
import { frame } from "./picture.js";
import { Errand, ask, canvasSize } from "./server.js";

const [tip, reach] = [one("#tip"), 3];
/** @type {PointerEvent | undefined} */
let pointer;

/**
 * @param {number} x
 * @param {number} y
 */
function arrowAt(x, y) {
  return frame?.arrows.find(({ from, to }) => {
    const [dx, dy] = [to[0] - from[0], to[1] - from[1]];
    const along = Math.max(0, Math.min(((x - from[0]) * dx + (y - from[1]) * dy) / (dx * dx + dy * dy || 1), 1));
    return Math.hypot(from[0] + along * dx - x, from[1] + along * dy - y) <= reach;
  });
}

/**
 * @param {PointerEvent} event
 * @returns {Promise<string[]>} a title and some lines
 */
async function describe(event) {
  const matrix = around(event, "[data-matrix]");
  const { x, y } = positionIn(event, matrix ?? one("#stage"));
  const arrow = matrix ? undefined : arrowAt(x, y);
  if (arrow) return arrow.about;
  const where = {
    x: Math.floor(x),
    y: Math.floor(y),
    ...(matrix ? { matrix: `${matrix.dataset.matrix}` } : canvasSize()),
  };
  return ask("tip", where).then(
    (answer) => answer.json(),
    () => [],
  );
}

const update = new Errand(async () => {
  const [title, ...lines] = pointer ? await describe(pointer) : [];
  if (!pointer || !title) return void tip.togglePopover(false);
  tip.replaceChildren(Object.assign(document.createElement("b"), { textContent: title }), `\n${lines.join("\n")}`);
  const above = pointer.clientY > innerHeight - 140;
  showAt(tip, pointer.clientX + 14, pointer.clientY + (above ? -120 : 18));
});

export function hideTip() {
  pointer = undefined;
  tip.togglePopover(false);
}

export function watchTips() {
  document.addEventListener("pointermove", (event) => {
    if (event.buttons || !around(event, "#stage, [data-matrix]") || around(event, "#selection p")) return hideTip();
    pointer = event;
    update.request();
  });
  document.documentElement.addEventListener("pointerleave", hideTip);
}
