// The colours of the style sheet, as a canvas needs them.

/** @typedef {{css: string, rgb: number[]}} Colour */

/** @type {Map<string, Colour>} */
const known = new Map();

/**
 * @param {string} name of a custom property
 * @returns {Colour}
 */
export function colour(name) {
  let found = known.get(name);
  if (!found) {
    const probe = document.body.appendChild(document.createElement("i"));
    probe.style.color = `var(--${name})`;
    const css = getComputedStyle(probe).color;
    probe.remove();
    known.set(name, (found = { css, rgb: (css.match(/[\d.]+/g) ?? []).map(Number) }));
  }
  return found;
}

/** For when the theme has changed. */
export function forgetColours() {
  known.clear();
}

/**
 * @param {number} kind
 * @param {number} shade
 * @param {boolean} faded
 */
export function colourOf(kind, shade, faded) {
  const full = colour(kind === 0 ? `shade-${shade}` : `kind-${kind}`);
  return faded ? mix(colour("background"), full, 0.3) : full;
}

/**
 * @param {Colour} from
 * @param {Colour} to
 * @param {number} share
 * @returns {Colour}
 */
export function mix(from, to, share) {
  const rgb = from.rgb.map((channel, i) => Math.round(channel + (to.rgb[i] - channel) * share));
  return { css: `rgb(${rgb})`, rgb };
}

/**
 * Sizes and clears a canvas, and returns its context, which takes CSS pixels.
 * @param {HTMLElement} element
 * @param {number} width
 * @param {number} height
 */
export function prepare(element, width, height) {
  const canvas = /** @type {HTMLCanvasElement} */ (element);
  const [across, down] = [width, height].map((length) => Math.round(length * devicePixelRatio));
  if (canvas.width !== across || canvas.height !== down) Object.assign(canvas, { width: across, height: down });
  const context = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d", { alpha: false }));
  context.reset();
  context.scale(across / width, down / height);
  return Object.assign(context, { font: "11px system-ui, sans-serif", textBaseline: "middle" });
}
