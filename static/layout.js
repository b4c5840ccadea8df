// The order and the widths of the panes. The order belongs to the view; the widths stay with the browser.

import { all, around, one } from "./dom.js";
import { send } from "./socket.js";

const stored = "cubist-widths";
const narrowest = 200;
const keyStep = 24;

/** @param {string[]} order the axes from the left */
export function arrange(order) {
  const panes = all(".pane");
  if (panes.every((pane, position) => pane.dataset.pane === order[position])) return;
  const active = /** @type {HTMLElement} */ (document.activeElement);
  const scrolled = all(".body").map((body) => ({ body, top: body.scrollTop }));
  one("#panes").append(...order.map((axis) => one(`.pane[data-pane=${axis}]`)));
  for (const { body, top } of scrolled) body.scrollTop = top;
  active.focus();
}

/** @param {Record<string, number>} widths in percent, by axis */
function setWidths(widths) {
  for (const pane of all(".pane")) {
    const width = widths[pane.dataset.pane ?? ""];
    one("#panes").style.setProperty(`--${pane.dataset.pane}-width`, width ? String(width) : null);
    one(".splitter", pane).ariaValueNow = String(Math.round(width ?? 100 / 3));
  }
  localStorage.setItem(stored, JSON.stringify(widths));
}

/**
 * Moves the right edge of a pane, at the expense of its neighbour.
 * @param {HTMLElement} pane
 * @param {number} x
 */
function moveEdge(pane, x) {
  const neighbour = /** @type {HTMLElement} */ (pane.nextElementSibling);
  const { left } = pane.getBoundingClientRect();
  const { right } = neighbour.getBoundingClientRect();
  const edge = Math.max(left + narrowest, Math.min(right - narrowest, x));
  const widths = new Map(all(".pane").map((each) => [each, each.getBoundingClientRect().width]));
  widths.set(pane, edge - left).set(neighbour, right - edge);
  setWidths(Object.fromEntries([...widths].map(([each, width]) => [each.dataset.pane, (100 * width) / innerWidth])));
}

/** @param {HTMLElement} pane */
function watchSplitter(pane) {
  const splitter = one(".splitter", pane);
  splitter.addEventListener("pointerdown", (event) => {
    event.preventDefault();
    splitter.setPointerCapture(event.pointerId);
  });
  splitter.addEventListener("pointermove", (event) => {
    if (splitter.hasPointerCapture(event.pointerId)) moveEdge(pane, event.clientX);
  });
  splitter.addEventListener("dblclick", () => setWidths({}));
  splitter.addEventListener("keydown", (event) => {
    const step = { ArrowLeft: -keyStep, ArrowRight: keyStep }[event.key];
    if (!step) return;
    event.preventDefault();
    moveEdge(pane, pane.getBoundingClientRect().right + step);
  });
}

/** @param {HTMLElement} pane */
function watchDragging(pane) {
  const type = "application/x-cubist-pane";
  pane.addEventListener("dragstart", (event) => {
    if (around(event, "h2")) event.dataTransfer?.setData(type, pane.dataset.pane ?? "");
  });
  pane.addEventListener("dragover", (event) => {
    if (!event.dataTransfer?.types.includes(type)) return;
    event.preventDefault();
    pane.classList.add("target");
  });
  pane.addEventListener("dragleave", () => pane.classList.remove("target"));
  pane.addEventListener("drop", (event) => {
    pane.classList.remove("target");
    const axis = event.dataTransfer?.getData(type);
    if (axis) send({ do: "move", pane: axis, arg: String(all(".pane").indexOf(pane)) });
  });
}

/** Lets the viewer resize the panes and drag them into another order. */
export function watchLayout() {
  setWidths(JSON.parse(localStorage.getItem(stored) ?? "{}"));
  for (const pane of all(".pane")) {
    watchSplitter(pane);
    watchDragging(pane);
  }
}
