// What a chart does under the pointer, and how it is saved.

import { all, around, one, showAt } from "../dom.js";
import { saveDrawing } from "../drawing.js";

const tip = one("#tip");
/** How near the pointer must come to a dot, in pixels. */
const reach = 12;
const paint = ["fill", "fill-opacity", "stroke", "stroke-opacity", "stroke-width", "stroke-dasharray"];
const type = ["font-family", "font-size", "font-weight"];

/**
 * Returns the mark under the pointer, or else the nearest within reach.
 * @param {MouseEvent} event
 * @returns {HTMLElement | undefined}
 */
function markAt(event) {
  const chart = around(event, ".chart");
  if (!chart) return undefined;
  const direct = around(event, "[data-tip]");
  if (direct) return direct;
  let [nearest, least] = [/** @type {HTMLElement | undefined} */ (undefined), reach];
  for (const mark of all("[data-tip]", chart)) {
    const { x, y, width, height } = mark.getBoundingClientRect();
    const distance = Math.hypot(x + width / 2 - event.clientX, y + height / 2 - event.clientY);
    if (distance <= least) [nearest, least] = [mark, distance];
  }
  return nearest;
}

/** @param {PointerEvent} event */
function point(event) {
  const mark = markAt(event);
  around(event, ".chart")?.classList.toggle("leads", Boolean(mark?.dataset.url));
  tip.textContent = mark?.dataset.tip ?? "";
  if (mark) showAt(tip, event.clientX + 14, event.clientY + 14);
  else tip.togglePopover(false);
}

/**
 * Returns a copy of a chart that needs no style sheet.
 * @param {HTMLElement} chart
 */
function standalone(chart) {
  const copy = /** @type {HTMLElement} */ (chart.cloneNode(true));
  const originals = all("*", chart);
  for (const [i, mark] of all("*", copy).entries()) {
    const style = getComputedStyle(originals[i]);
    const names = mark.localName === "text" ? [...paint, ...type] : paint;
    for (const name of names) mark.setAttribute(name, style.getPropertyValue(name));
    // An address holds the secret path of its visitor.
    for (const name of ["class", "data-tip", "data-url"]) mark.removeAttribute(name);
  }
  return copy;
}

/** @param {MouseEvent} event */
function click(event) {
  const [figure, format] = [around(event, "figure"), around(event, "[data-save]")?.dataset.save];
  const url = markAt(event)?.dataset.url;
  if (figure && (format === "svg" || format === "png")) {
    saveDrawing(standalone(one(".chart", figure)), `${one("h1").textContent}-${figure.dataset.name}`, format);
  } else if (url && (event.ctrlKey || event.metaKey)) open(url);
  else if (url) location.assign(url);
}

export function watchCharts() {
  document.addEventListener("pointermove", point);
  document.addEventListener("click", click);
  addEventListener("scroll", () => tip.togglePopover(false));
}
