// The scrolling bodies of the panes. The page holds only the rows near those on screen.

import { all, around, one } from "./dom.js";
import { send } from "./socket.js";
import { isDark } from "./theme.js";

const rowHeight = 22;
// The server is asked for rows when fewer than this many are left beyond the edge.
const reserve = 12;

export const axes = ["metric", "call", "system"];

let focused = "call";
/** @type {Map<HTMLElement, number>} where each body was scrolled to for the server, until the viewer scrolls it */
const placed = new Map();

/**
 * @param {string} axis
 * @returns {HTMLElement}
 */
export function bodyOf(axis) {
  return one(`#${axis}-body`);
}

/**
 * @param {string} axis
 * @returns {HTMLElement | undefined} the body of the second of two linked views, if it is in use
 */
export function twinOf(axis) {
  const twin = document.getElementById(`${axis}-body-twin`);
  return twin && !twin.hidden ? twin : undefined;
}

/**
 * @param {Event} [event]
 * @returns {string} the axis of the pane that an event is in, or else of the one that was used last
 */
export function paneOf(event) {
  return (event && around(event, "[data-pane]")?.dataset.pane) ?? focused;
}

/**
 * How far a list would be scrolled, in pixels, for each pixel that its element is.
 * @param {HTMLElement} body
 * @returns {number}
 */
function scaleOf(body) {
  const list = one(".list", body);
  if (!list) return 1;
  const [whole, drawn] = [Number(list.dataset.count) * rowHeight, parseFloat(list.style.height)];
  return whole > drawn ? (whole - body.clientHeight) / (drawn - body.clientHeight) : 1;
}

/** @returns {object} what the server needs to know of the window; see explore.Screen */
export function screen() {
  const panes = axes.map(bodyOf).map((body) => ({
    top: Math.round((body.scrollTop * scaleOf(body)) / rowHeight),
    rows: Math.floor(body.clientHeight / rowHeight),
    width: body.clientWidth,
    height: body.clientHeight - 1, // a fractional height may have been rounded up
  }));
  return { panes, dark: isDark() };
}

/**
 * Puts a pane's rows where they belong in their list.
 * @param {HTMLElement} body
 * @param {number} [top] a row to scroll to
 * @param {number} [shift] or else the rows to scroll by
 */
export function place(body, top, shift) {
  placeRows(body, top, shift);
  const twin = twinOf(body.id.split("-")[0]);
  if (!twin) return;
  twin.scrollTop = body.scrollTop;
  placed.set(twin, twin.scrollTop);
  placeRows(twin);
}

/** @type {typeof place} */
function placeRows(body, top, shift) {
  const list = one(".list", body);
  if (!list) return;
  const scale = scaleOf(body);
  if (shift) top = (body.scrollTop * scale) / rowHeight + shift;
  if (top !== undefined) {
    body.scrollTop = (top * rowHeight) / scale;
    placed.set(body, body.scrollTop);
  }
  const offset = Number(list.dataset.first) * rowHeight - (scale > 1 ? body.scrollTop * scale : 0);
  list.classList.toggle("scaled", scale > 1);
  one(".window", list).style.translate = `0 ${Math.round(offset)}px`;
}

/**
 * @param {HTMLElement} body
 * @param {Event} event
 */
function fetchMissingRows(body, event) {
  const list = one(".list", body);
  if (!list) return;
  const first = Number(list.dataset.first);
  const end = first + one(".window", list).childElementCount;
  const top = (body.scrollTop * scaleOf(body)) / rowHeight;
  const bottom = top + body.clientHeight / rowHeight;
  if (first > Math.max(0, top - reserve) || end < Math.min(Number(list.dataset.count), bottom + reserve)) {
    send({ do: "scroll", pane: paneOf(event) }, true);
  }
}

/** @param {number} step */
export function focusNextPane(step) {
  const panes = all(".pane");
  const at = panes.findIndex((pane) => pane.dataset.pane === focused);
  one(".body", panes.at((at + step) % panes.length)).focus();
}

/**
 * Keeps the headings of a comparison above their columns, and lets the second of two linked views scroll both.
 * @param {string} axis
 */
function watchComparison(axis) {
  const [body, legend, twin] = [bodyOf(axis), one(`#${axis}-legend`), one(`#${axis}-body-twin`)];
  body.addEventListener("scroll", () => (legend.scrollLeft = body.scrollLeft));
  twin.addEventListener("scroll", () => {
    if (!twin.hidden && twin.scrollTop !== placed.get(twin)) body.scrollTop = twin.scrollTop;
  });
}

/** Scrolls to the rows that the page came with, and follows the viewer's scrolling from there. */
export function watchPanes() {
  const sizes = new ResizeObserver(() => send({ do: "look" }, true));
  for (const body of axes.map(bodyOf)) {
    const list = one(".list", body);
    if (list) {
      const [, shift = "0"] = one(".window", list).style.translate.split(" ");
      place(body, Number(list.dataset.first) - parseFloat(shift) / rowHeight);
    }
    body.addEventListener("scroll", (event) => {
      if (body.scrollTop === placed.get(body)) return; // the server chose this position, and sent its rows
      placed.delete(body);
      place(body);
      fetchMissingRows(body, event);
    });
    sizes.observe(body);
  }
  if (document.body.classList.contains("comparing")) axes.forEach(watchComparison);
  document.addEventListener("focusin", (event) => {
    focused = around(event, ".pane")?.dataset.pane ?? focused;
  });
  bodyOf(focused).focus({ preventScroll: true });
}
