// Takes things out of the page: pictures as files, and rows as text.

import { dialog, one } from "./dom.js";
import { saveDrawing } from "./drawing.js";
import { bodyOf, twinOf } from "./panes.js";

/**
 * Saves a pane's picture, or those of both linked views.
 * @param {string} pane
 * @param {"svg" | "png"} format
 */
export async function savePicture(pane, format) {
  const twin = twinOf(pane);
  for (const body of twin ? [bodyOf(pane), twin] : [bodyOf(pane)]) {
    const side = twin ? `-${body.previousElementSibling?.querySelector(".letter")?.textContent}` : "";
    const picture = body.querySelector(".picture");
    if (picture) await saveDrawing(picture, `${one("h1").textContent}-${body.dataset.tab}${side}`, format);
  }
}

/**
 * Puts text on the clipboard. Browsers keep that from pages on plain HTTP, which show the text selected instead.
 * @param {string} text
 * @returns {Promise<boolean>} whether it is on the clipboard
 */
export async function copy(text) {
  try {
    await navigator.clipboard.writeText(text);
    return true;
  } catch {
    const field = /** @type {HTMLTextAreaElement} */ (one("#copied textarea"));
    field.value = text;
    dialog("copied").showModal();
    field.select();
    return false;
  }
}
