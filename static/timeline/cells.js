// Turns the planes of lanes into pixels. A column of a lane is a small stacked bar of what its time went to.

import { colour, colourOf, mix } from "./colours.js";

/** @import { Lane } from "./server.js" */

export const kinds = 5;
const [shades, shadePlane, soughtPlane, lowPlane, meanPlane, highPlane] = [6, 5, 6, 7, 8, 9];
// Below this height the colours of a column are mixed. Above it, whatever is there gets the least part of a pixel.
const [stackedHeight, leastPart] = [6, 0.6];

/**
 * @param {{height: number, type?: string}} lane
 * @returns {number} its height without the gap below it
 */
export function inner({ height, type }) {
  if (height < 5) return height;
  return height - (height < 20 || type === "stack" ? 1 : 3);
}

/** @param {number[]} rgb */
function packed([red, green, blue]) {
  return 0xff000000 | (blue << 16) | (green << 8) | red;
}

/** Holds the pixels of a picture. */
export class Sheet {
  /**
   * @param {number} width
   * @param {number} height
   * @param {Uint8Array} bytes the planes of a frame
   * @param {boolean} faded whether all but what is sought is pale
   */
  constructor(width, height, bytes, faded) {
    this.image = new ImageData(width, height);
    this.pixels = new Uint32Array(this.image.data.buffer).fill(packed(colour("background").rgb));
    this.bytes = bytes;
    this.shades = Array.from({ length: shades }, (_, shade) => colourOf(0, shade, faded).rgb);
    this.kinds = Array.from({ length: kinds }, (_, kind) => colourOf(kind, 0, faded).rgb);
    [this.idle, this.sought] = [colour("idle").rgb, colour("sought").rgb];
  }

  /**
   * @param {Lane} lane
   * @returns {Uint8Array[]} all planes, with zeros for those that it lacks
   */
  planesOf({ planes = 0, columns = 0, offset = 0 }) {
    const zeros = new Uint8Array(columns);
    return Array.from({ length: highPlane + 1 }, (_, plane) =>
      planes & (1 << plane) ? this.bytes.subarray(offset, (offset += columns)) : zeros,
    );
  }

  /** @param {Lane} lane */
  add(lane) {
    const [planes, height, { width }] = [this.planesOf(lane), inner(lane), this.image];
    const column = new Uint32Array(height); // from the bottom
    const paint =
      lane.type === "counter" ? this.counterPainter(planes, column) : this.regionPainter(lane, planes, column);
    const [scale, bottom] = [(lane.columns ?? 0) / width, (lane.y + height - 1) * width];
    for (let x = 0, painted = -1; x < width; x++) {
      const at = Math.floor(x * scale);
      if (at !== painted) paint((painted = at));
      for (let y = 0; y < height; y++) this.pixels[bottom - y * width + x] = column[y];
    }
  }

  /**
   * @param {Lane} lane
   * @param {Uint8Array[]} planes
   * @param {Uint32Array} column
   * @returns {(at: number) => void}
   */
  regionPainter(lane, planes, column) {
    const stacked = column.length >= stackedHeight;
    const height = stacked ? column.length : 1;
    const [parts, colours] = [new Float32Array(kinds + 2), [this.sought, ...this.kinds.toReversed(), this.idle]];
    if (lane.type === "stack") colours[kinds + 1] = colour("background").rgb;
    const least = stacked ? leastPart : 0.04;
    return (at) => {
      const sought = planes[soughtPlane][at] && Math.max(planes[soughtPlane][at] / 100, stacked ? 0.3 : 0.6);
      parts[0] = sought * height;
      for (let kind = 0; kind < kinds; kind++) {
        const percent = planes[kind][at];
        parts[kinds - kind] = percent && Math.max(least, (percent * height) / 100) * (1 - sought);
      }
      [parts[kinds + 1], colours[kinds]] = [height, this.shades[planes[shadePlane][at]]];
      // Each pixel takes one unit from the parts, from the bottom up.
      for (let y = 0, part = 0; y < height; y++) {
        let [red, green, blue] = [0, 0, 0];
        for (let need = 1; need > 0;) {
          const taken = Math.min(need, parts[part]);
          const rgb = colours[part];
          red += taken * rgb[0];
          green += taken * rgb[1];
          blue += taken * rgb[2];
          need -= taken;
          if ((parts[part] -= taken) <= 0 && ++part > kinds + 1) break;
        }
        column[y] = 0xff000000 | (blue << 16) | (green << 8) | red;
      }
      if (!stacked) column.fill(column[0]);
    };
  }

  /**
   * A tall lane is a chart of the mean, with a band up to the peak. A thin one is a heat map.
   * @param {Uint8Array[]} planes
   * @param {Uint32Array} column
   * @returns {(at: number) => void}
   */
  counterPainter(planes, column) {
    const [idle, ink, height] = [colour("idle"), colour("counter"), column.length];
    const ramp = (this.ramp ??= Uint32Array.from({ length: 256 }, (_, value) =>
      packed(mix(idle, ink, value / 255).rgb),
    ));
    const level = (/** @type {number} */ value) => value && 1 + Math.round(((value - 1) / 254) * (height - 1));
    return (at) => {
      if (height < 10) {
        column.fill(ramp[planes[meanPlane][at]]);
        return;
      }
      const [low, mean, high] = [
        level(planes[lowPlane][at]),
        level(planes[meanPlane][at]),
        level(planes[highPlane][at]),
      ];
      column.fill(ramp[0]).fill(ramp[50], 0, high).fill(ramp[110], 0, mean).fill(ramp[150], 0, low);
      if (mean) column[mean - 1] = ramp[255];
    };
  }

  /** @param {CanvasRenderingContext2D} context */
  drawOn(context) {
    const buffer = new OffscreenCanvas(this.image.width, this.image.height);
    buffer.getContext("2d")?.putImageData(this.image, 0, 0);
    context.imageSmoothingEnabled = false;
    context.drawImage(buffer, 0, 0);
  }
}
