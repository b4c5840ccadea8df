// Saves an SVG element of the page as a file.

// A PNG has this many pixels for each on screen, so that it stays sharp on a slide.
const sharpness = 2;

/**
 * @param {Element} picture
 * @param {string} name
 * @param {"svg" | "png"} format
 */
export async function saveDrawing(picture, name, format) {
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
