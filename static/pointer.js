// What the mouse and fingers do in rows and pictures.

import { openMenu } from "./commands.js";
import { around, one, showAt } from "./dom.js";
import { bodyOf, paneOf, twinOf } from "./panes.js";
import { send } from "./socket.js";

// A press that moves less than this many pixels is a click.
const slack = 4;

/** @type {PointerEvent | undefined} the press that began in a picture */
let press;
/** @type {PointerEvent | undefined} the last move, while the pointer is over a picture */
let hover;
let hovered = { pane: "", twin: false };
const lasso = Object.assign(document.createElement("div"), { id: "lasso" });

/**
 * @param {MouseEvent} event
 * @returns {{pane: string, twin: boolean}} which body it is in
 */
function whereIs(event) {
  return { pane: paneOf(event), twin: around(event, ".body") === twinOf(paneOf(event)) };
}

/**
 * @param {MouseEvent} event
 * @returns {{pane: string, twin: boolean, add: boolean, extend: boolean}}
 */
function gesture(event) {
  return { ...whereIs(event), add: event.ctrlKey || event.metaKey, extend: event.shiftKey };
}

/**
 * @param {MouseEvent} event
 * @returns {number | undefined}
 */
function rowAt(event) {
  const row = around(event, "[role=treeitem]");
  return row ? Number(row.id.split("-")[1]) : undefined;
}

/**
 * Returns the rectangle between two events, in the pixels of the first one's picture.
 * @param {PointerEvent} from
 * @param {PointerEvent} to
 * @param {{pane: string, twin: boolean}} [where]
 * @returns {{X0: number, Y0: number, X1: number, Y1: number}}
 */
function boxBetween(from, to, { pane, twin } = whereIs(from)) {
  const body = (twin && twinOf(pane)) || bodyOf(pane);
  const { left, top } = (body.firstElementChild ?? body).getBoundingClientRect();
  const end = Math.hypot(to.x - from.x, to.y - from.y) < slack ? from : to;
  return { X0: from.x - left, Y0: from.y - top, X1: end.x - left, Y1: end.y - top };
}

/** @param {string} text about what is under the pointer */
export function showTip(text) {
  const tip = one("#tip");
  tip.textContent = text;
  if (!text || !hover) {
    tip.togglePopover(false);
    return;
  }
  showAt(tip, hover.x + 14, hover.y + 18);
  if (tip.offsetTop < hover.y) showAt(tip, hover.x + 14, hover.y - tip.offsetHeight - 10);
}

/** Asks what is under the pointer, after either that or the picture has changed. */
export function refreshTip() {
  if (hover) send({ do: "hover", ...hovered, box: boxBetween(hover, hover, hovered) }, true);
}

function watchRows() {
  const panes = one("#panes");
  panes.addEventListener("click", (event) => {
    const item = rowAt(event);
    if (item === undefined) return;
    send({ do: around(event, "[aria-expanded] > .twisty") ? "toggle" : "select", item, ...gesture(event) });
  });
  panes.addEventListener("dblclick", (event) => {
    if (around(event, "[role=treeitem], .picture") && !around(event, ".twisty")) {
      send({ do: "enter", item: rowAt(event), pane: paneOf(event) });
    }
  });
  panes.addEventListener("contextmenu", (event) => {
    if (!around(event, "[role=treeitem], .picture")) return;
    event.preventDefault();
    const [item, pane] = [rowAt(event), paneOf(event)];
    if (item !== undefined) send({ do: "aim", item, pane });
    // Where the menu comes with the press, the release would dismiss it at once.
    const open = () => setTimeout(() => openMenu(pane, event));
    if (event.buttons) addEventListener("pointerup", open, { once: true });
    else open();
  });
}

function watchPictures() {
  const release = () => {
    press = undefined;
    lasso.remove();
  };
  addEventListener("pointerdown", (event) => {
    if (event.button === 0 && around(event, ".picture")) press = event;
  });
  addEventListener("pointermove", (event) => {
    hover = around(event, ".picture") ? event : undefined;
    hovered = whereIs(event);
    if (hover) refreshTip();
    else showTip("");
    if (!press) return;
    document.body.append(lasso);
    Object.assign(lasso.style, {
      left: `${Math.min(press.x, event.x)}px`,
      top: `${Math.min(press.y, event.y)}px`,
      width: `${Math.abs(press.x - event.x)}px`,
      height: `${Math.abs(press.y - event.y)}px`,
    });
  });
  addEventListener("pointerup", (event) => {
    if (press) send({ do: "pick", box: boxBetween(press, event), ...gesture(press) });
    release();
  });
  addEventListener("pointercancel", release);
  document.documentElement.addEventListener("pointerleave", () => {
    hover = undefined;
    showTip("");
  });
}

/** Turns clicks and drags into actions. */
export function watchPointer() {
  watchRows();
  watchPictures();
}
