// Turns the planes of lanes into pixels. A column of a lane is a small stacked bar of what its time went to.

import { colour, colourOf, mix } from "./colours.js";

/** @import { Lane } from "./server.js" */

export const kinds = 5;
const [shades, shadePlane, soughtPlane, lowPlane, meanPlane, highPlane] = [6, 5, 6, 7, 8, 9];
// Below these heights a column has one colour. Above them, whatever is there gets the least part of a pixel.
const [stackedHeight, chartHeight, leastPart] = [6, 10, 0.6];

/**
 * @param {{height: number, type?: string}} lane
 * @returns {number} its height without the gap below it
 */
export function inner({ height, type }) {
  if (height < 5) return height;
  return height - (height < 20 || type === "stack" ? 1 : 3);
}

/** @param {number[]} rgb */
function packed(rgb) {
  return 0xff000000 | (rgb[2] << 16) | (rgb[1] << 8) | rgb[0];
}

/**
 * @param {Uint8Array[]} planes
 * @param {number} a
 * @param {number} b
 */
function differs(planes, a, b) {
  for (let i = 0; i < planes.length; i++) if (planes[i][a] !== planes[i][b]) return true;
  return false;
}

/** @type {ImageData | undefined} The last picture's memory is used again, since fresh memory is slow to come by. */
let spare;

/** Holds the pixels of a picture. */
export class Sheet {
  /** @type {Uint32Array | undefined} the colours of a counter's values */
  ramp;
  zeros = new Uint8Array(0);

  /**
   * @param {number} width
   * @param {number} height
   * @param {Uint8Array} bytes the planes of a frame
   * @param {boolean} faded whether all but what is sought is pale
   */
  constructor(width, height, bytes, faded) {
    this.image = spare = spare?.width === width && spare.height === height ? spare : new ImageData(width, height);
    this.pixels = new Uint32Array(this.image.data.buffer).fill(packed(colour("background").rgb));
    this.bytes = bytes;
    this.shades = Array.from({ length: shades }, (_, shade) => colourOf(0, shade, faded).rgb);
    this.kinds = Array.from({ length: kinds }, (_, kind) => colourOf(kind, 0, faded).rgb);
    this.idle = colour("idle").rgb;
    this.sought = colour("sought").rgb;
  }

  /**
   * @param {Lane} lane
   * @returns {Uint8Array[]} all planes, with zeros for those that it lacks
   */
  planesOf({ planes = 0, columns = 0, offset = 0 }) {
    if (this.zeros.length < columns) this.zeros = new Uint8Array(columns);
    return Array.from({ length: highPlane + 1 }, (_, plane) =>
      planes & (1 << plane) ? this.bytes.subarray(offset, (offset += columns)) : this.zeros,
    );
  }

  /** @param {Lane} lane */
  add(lane) {
    const [planes, height, { pixels }, { width }] = [this.planesOf(lane), inner(lane), this, this.image];
    const charted = height >= (lane.type === "counter" ? chartHeight : stackedHeight);
    const column = new Uint32Array(charted ? height : 1); // from the bottom
    const [step, bottom] = [width / (lane.columns ?? 0), (lane.y + height - 1) * width];
    const paint =
      lane.type === "counter" ? this.counterPainter(planes, column) : this.regionPainter(lane, planes, column);
    const present = planes.filter((_, plane) => (lane.planes ?? 0) & (1 << plane));
    for (let at = 0, x = 0; x < width; at++) {
      if (at === 0 || differs(present, at, at - 1)) paint(at);
      const end = Math.min(width, Math.ceil((at + 1) * step));
      for (let y = 0, row = bottom; y < column.length; y++, row -= width) {
        for (let i = x, pixel = column[y]; i < end; i++) pixels[row + i] = pixel;
      }
      x = end;
    }
    for (let y = column.length; y < height; y++) pixels.copyWithin(bottom - y * width, bottom, bottom + width);
  }

  /**
   * @param {Lane} lane
   * @param {Uint8Array[]} planes
   * @param {Uint32Array} column
   * @returns {(at: number) => void}
   */
  regionPainter(lane, planes, column) {
    const [stacked, height] = [column.length > 1, column.length];
    const [parts, colours] = [new Float32Array(kinds + 2), [this.sought, ...this.kinds.toReversed(), this.idle]];
    if (lane.type === "stack") colours[kinds + 1] = colour("background").rgb;
    parts[kinds + 1] = Infinity;
    const least = stacked ? leastPart : 0.04;
    return (at) => {
      const sought = planes[soughtPlane][at] && Math.max(planes[soughtPlane][at] / 100, stacked ? 0.3 : 0.6);
      parts[0] = sought * height;
      for (let kind = 0; kind < kinds; kind++) {
        const percent = planes[kind][at];
        parts[kinds - kind] = percent && Math.max(least, (percent * height) / 100) * (1 - sought);
      }
      colours[kinds] = this.shades[planes[shadePlane][at]];
      // Parts fill the pixels from the bottom up. One that several share gets their mixture.
      let y = 0,
        taken = 0,
        red = 0,
        green = 0,
        blue = 0;
      for (let part = 0; y < height; part++) {
        const rgb = colours[part];
        for (let left = parts[part]; left > 0 && y < height;) {
          if (taken === 0 && left >= 1) {
            for (const solid = packed(rgb); left >= 1 && y < height; left--) column[y++] = solid;
            continue;
          }
          const share = Math.min(left, 1 - taken);
          red += share * rgb[0];
          green += share * rgb[1];
          blue += share * rgb[2];
          left -= share;
          if ((taken += share) < 0.999) continue;
          column[y++] = 0xff000000 | (blue << 16) | (green << 8) | red;
          taken = red = green = blue = 0;
        }
      }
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
      if (height === 1) {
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
    const { width, height } = this.image;
    context.putImageData(this.image, 0, 0);
    if (context.canvas.width === width) return;
    context.imageSmoothingEnabled = false;
    context.drawImage(context.canvas, 0, 0, width, height, 0, 0, width, height);
  }
}
