// Runs the commands that keys, buttons, menus and the palette name. The server carries out all but those listed here.

import { openCompare } from "./compare.js";
import { all, around, dialog, one, showAt } from "./dom.js";
import { openPalette } from "./palette.js";
import { bodyOf, focusNextPane, paneOf } from "./panes.js";
import { savePicture } from "./save.js";
import { openShare } from "./share.js";
import { send } from "./socket.js";
import { switchTheme } from "./theme.js";

/** @type {Record<string, (pane: string) => void>} */
const local = {
  palette: openPalette,
  share: openShare,
  compare: openCompare,
  help: () => dialog("help").showModal(),
  theme() {
    switchTheme();
    send({ do: "look" }, true); // pictures are drawn in the theme's colours
  },
  download() {
    for (const link of all("#download a")) /** @type {HTMLAnchorElement} */ (link).search = location.search;
    dialog("download").showModal();
  },
  search(pane) {
    /** @type {HTMLInputElement | null} */ (document.getElementById(`${pane}-search`))?.select();
  },
  menu(pane) {
    const { right, bottom } = one(`#${pane}-head [data-do=menu]`).getBoundingClientRect();
    openMenu(pane, { x: right - 290, y: bottom });
  },
  "save-svg": (pane) => savePicture(pane, "svg"),
  "save-png": (pane) => savePicture(pane, "png"),
  "next-pane": () => focusNextPane(1),
  "previous-pane": () => focusNextPane(-1),
};

/**
 * Lets another script carry out a command.
 * @param {string} name
 * @param {(pane: string) => void} carryOut
 */
export function define(name, carryOut) {
  local[name] = carryOut;
}

/**
 * @param {import("./socket.js").Action & {pane: string}} action
 * @param {boolean} [fleeting]
 */
export function run(action, fleeting) {
  if (Object.hasOwn(local, action.do)) local[action.do](action.pane);
  else send(action, fleeting);
}

/**
 * @param {string} pane
 * @param {{x: number, y: number}} corner
 */
export function openMenu(pane, { x, y }) {
  const menu = one(`.pane[data-pane=${pane}] .menu`);
  bodyOf(pane).focus(); // where the focus returns to
  showAt(menu, x, y);
  one(":scope > div > button", menu)?.focus();
}

/** Makes every element with a `data-do` run its command. */
export function watchControls() {
  document.addEventListener("click", (event) => {
    const control = around(event, "[data-do]:not(input, select)");
    if (!control) return;
    const pane = paneOf(event);
    control.closest("dialog")?.close();
    around(event, ".menu")?.hidePopover();
    // After a click, keys go on working in the pane. Someone who tabbed to the control stays there.
    if (control.closest("#palette") || event.detail > 0) bodyOf(pane).focus({ preventScroll: true });
    run({ do: control.dataset.do ?? "", pane, arg: control.dataset.arg });
  });
  document.addEventListener("input", (event) => {
    const field = /** @type {HTMLInputElement | null} */ (around(event, "[data-do]"));
    if (!field) return;
    const arg = (field.dataset.arg ?? "") + field.value;
    send({ do: field.dataset.do ?? "", pane: paneOf(event), arg }, field.tagName === "INPUT");
  });
}
