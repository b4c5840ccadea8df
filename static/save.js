// Takes things out of the page: pictures as files, and rows as text.

import { dialog, one } from "./dom.js";
import { bodyOf, twinOf } from "./panes.js";

// A PNG has this many pixels for each on screen, so that it stays sharp on a slide.
const sharpness = 2;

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
    if (picture) await save(picture, `${one("h1").textContent}-${body.dataset.tab}${side}`, format);
  }
}

/**
 * @param {Element} picture
 * @param {string} name
 * @param {"svg" | "png"} format
 */
async function save(picture, name, format) {
  const markup = new XMLSerializer().serializeToString(picture);
  const drawing = new Blob([markup], { type: "image/svg+xml" });
  const link = document.createElement("a");
  link.href = URL.createObjectURL(format === "png" ? await rasterize(drawing) : drawing);
  link.download = `${name}.${format}`;
  link.click();
  URL.revokeObjectURL(link.href);
}

/**
 * @param {Blob} drawing
 * @returns {Promise<Blob>}
 */
async function rasterize(drawing) {
  const image = new Image();
  image.src = URL.createObjectURL(drawing);
  await image.decode();
  const canvas = new OffscreenCanvas(sharpness * image.width, sharpness * image.height);
  canvas.getContext("2d")?.drawImage(image, 0, 0, canvas.width, canvas.height);
  URL.revokeObjectURL(image.src);
  return canvas.convertToBlob();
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
