// The command palette. The server finds the commands, metrics and regions that match.

import { dialog, markOption, one } from "./dom.js";
import { paneOf } from "./panes.js";
import { isBehind, send } from "./socket.js";

const field = /** @type {HTMLInputElement} */ (one("#palette input"));
const list = one("#suggestions");

// Enter that comes before the answer to what was typed is meant for that answer.
let [waiting, entered] = [false, false];

function ask() {
  waiting = true;
  send({ do: "suggest", pane: paneOf(), arg: field.value }, true);
}

function choose() {
  one("[aria-selected=true]", list)?.click();
}

/** Opens the palette, empty. */
export function openPalette() {
  [field.value, entered] = ["", false];
  dialog("palette").showModal();
  ask();
}

/** Takes note of new suggestions. */
export function suggested() {
  markOption(list, field, 0);
  waiting = isBehind();
  if (entered && !waiting) choose();
}

field.addEventListener("input", ask);
field.addEventListener("keydown", (event) => {
  const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
  if (step) markOption(list, field, step);
  else if (event.key !== "Enter") return;
  else if (waiting) entered = true;
  else choose();
  event.preventDefault();
});
