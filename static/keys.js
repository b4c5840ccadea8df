// The keyboard. The server lists the key of each command.

import { run } from "./commands.js";
import { all, around, one } from "./dom.js";
import { bodyOf, paneOf } from "./panes.js";

/** @type {Record<string, string | undefined>} */
const commands = JSON.parse(one("#keys").textContent);
const movingKeys = /^(Arrow|Page|Home|End)/;

/**
 * @param {KeyboardEvent} event
 * @returns {boolean} whether the key was taken
 */
function inSearch(event) {
  const pane = paneOf(event);
  if (event.key === "Enter" || event.key === "F3") run({ do: event.shiftKey ? "previous-hit" : "next-hit", pane });
  else if (event.key === "ArrowDown" || event.key === "Escape") bodyOf(pane).focus();
  else return false;
  return true;
}

/**
 * Moves the focus among the buttons of a menu or a row of tabs.
 * @param {KeyboardEvent} event
 * @param {HTMLElement} group
 * @returns {boolean} whether the key was taken
 */
function amongButtons(event, group) {
  const step = { ArrowDown: 1, ArrowRight: 1, ArrowUp: -1, ArrowLeft: -1 }[event.key];
  const buttons = all("button", group);
  const at = buttons.findIndex((button) => button === event.target);
  if (!step || at < 0) return false;
  buttons.at((at + step) % buttons.length)?.focus();
  return true;
}

/**
 * @param {KeyboardEvent} event
 * @returns {boolean} whether the key was taken
 */
function asCommand(event) {
  // Some layouts type brackets with Alt or AltGr. With other keys, Alt belongs to the browser.
  const typed = event.key.length === 1 && (event.altKey || event.getModifierState("AltGraph"));
  const add = (event.ctrlKey || event.metaKey) && !typed;
  const moves = movingKeys.test(event.key);
  const command = commands[add && !moves && event.key !== " " ? `Ctrl+${event.key}` : event.key];
  if (!command || (event.altKey && /^[\w]/.test(event.key)) || (add && event.key.startsWith("Page"))) return false;
  if (command !== "palette" && around(event, "input, select")) return false;
  if (command === "copy" && !getSelection()?.isCollapsed) return false;

  const pane = paneOf(event);
  if (moves || event.key === "Enter" || event.key === " ") {
    const body = bodyOf(pane);
    if (body.dataset.tab === "source" || (!around(event, ".body") && event.target !== document.body)) return false;
  }
  run({ do: command, pane, arg: event.key, add, extend: event.shiftKey }, event.repeat);
  return true;
}

/**
 * @param {KeyboardEvent} event
 * @returns {boolean} whether the key was taken
 */
function take(event) {
  if (event.defaultPrevented || event.isComposing || one("dialog[open]")) return false;
  if (around(event, ".search input") && inSearch(event)) return true;
  const group = around(event, ".menu, .tabs");
  if (group && amongButtons(event, group)) return true;
  if (group?.popover) {
    if (event.key === "Escape" || !asCommand(event)) return false;
    group.hidePopover();
    return true;
  }
  return asCommand(event);
}

/** Turns keys into commands. */
export function watchKeys() {
  document.addEventListener("keydown", (event) => {
    if (take(event)) event.preventDefault();
  });
}
