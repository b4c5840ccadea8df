// The view, which is the address: reads it, changes it, and keeps the zoom and the rows within the trace.

import { record, shownQuery } from "../address.js";

/** @typedef {[number, number]} Range */

/** @type {{extent: Range, opening: Range, tick: number, locations: number}} what the last frame has said */
export const bounds = { extent: [0, 1], opening: [0, 1], tick: 1e-9, locations: 1 };

// The address is written only when a gesture has ended, since that takes the browser as long as a frame does.
const calm = 300;

/** @type {((own: boolean) => void)[]} */
const listeners = [];

/** @param {(own: boolean) => void} listener is told whether the viewer has made the change, and not been led */
export function onChange(listener) {
  listeners.push(listener);
}

export function query() {
  return new URLSearchParams(shownQuery());
}

/**
 * @param {string} wanted a query
 * @param {boolean} fleeting whether it takes the place of the last view in the history
 * @param {boolean} [own]
 */
export function open(wanted, fleeting, own = true) {
  record(wanted, fleeting, calm);
  for (const listener of listeners) listener(own);
}

/**
 * @param {Record<string, string | string[] | undefined>} values undefined removes a key
 * @param {boolean} [fleeting]
 */
export function change(values, fleeting = false) {
  const next = query();
  for (const [key, value] of Object.entries(values)) {
    next.delete(key);
    for (const each of [value ?? []].flat()) next.append(key, each);
  }
  next.sort();
  const wanted = next.toString().replaceAll("%2C", ",");
  if (wanted !== shownQuery()) open(wanted, fleeting);
}

/**
 * @param {string} key
 * @returns {number[]} none if the value is missing or damaged
 */
export function numbers(key) {
  const list = (query().get(key) || undefined)?.split(",").map(Number) ?? [];
  return list.every(Number.isFinite) ? list : [];
}

/**
 * @param {string} key
 * @returns {Range | undefined}
 */
export function interval(key) {
  const [from, to] = numbers(key);
  return from < to ? [from, to] : undefined;
}

/** @returns {Range} the seconds that are shown */
export function shown() {
  return interval("zoom") ?? bounds.opening;
}

/**
 * Writes an interval with no more digits than a screen can show of it.
 * @param {Range} range
 */
export function written([from, to]) {
  const decimals = clamp(4 - Math.floor(Math.log10(to - from)), 0, 15);
  return [from, to]
    .map((time) =>
      time
        .toFixed(decimals)
        .replace(/(\.\d*?)0*$/, "$1")
        .replace(/\.$/, ""),
    )
    .join();
}

/**
 * @param {number} value
 * @param {number} least
 * @param {number} most
 */
export function clamp(value, least, most) {
  return Math.max(least, Math.min(value, most));
}

/**
 * @param {Range} range
 * @param {boolean} [fleeting]
 */
export function zoomTo([from, to], fleeting = false) {
  const [start, end] = bounds.extent;
  const length = Math.max(to - from, shortest());
  const first = clamp((from + to - length) / 2, start, end - length);
  const whole = bounds.opening[0] === start ? undefined : bounds.extent.join();
  change({ zoom: length >= end - start ? whole : written([first, first + length]) }, fleeting);
}

export function isZoomed() {
  return shown().join() !== bounds.extent.join();
}

function shortest() {
  const [start, end] = bounds.extent;
  return Math.max(Math.min(10 * bounds.tick, (end - start) / 100), 1e-12 * end);
}

/**
 * @param {number} factor above 1 shows more
 * @param {number} at the share of the width that stays in place
 * @param {boolean} fleeting
 */
export function zoomBy(factor, at, fleeting) {
  const [from, to] = shown();
  const length = Math.max((to - from) * factor, shortest());
  const first = from + at * (to - from - length);
  zoomTo([first, first + length], fleeting);
}

/**
 * @param {number} share of the width
 * @param {boolean} fleeting
 */
export function panBy(share, fleeting) {
  const [from, to] = shown();
  zoomTo([from + share * (to - from), to + share * (to - from)], fleeting);
}

/** @returns {Range} the first location that is shown, and how many are */
export function rows() {
  const [first = 0, last = Infinity] = numbers("rows");
  const from = clamp(first, 0, bounds.locations - 1);
  return [from, clamp(last - from + 1, 1, bounds.locations - from)];
}

/**
 * @param {number} first
 * @param {number} count
 * @param {boolean} fleeting
 */
export function showRows(first, count, fleeting) {
  const from = clamp(Math.round(first), 0, bounds.locations - count);
  change({ rows: count >= bounds.locations ? undefined : `${from},${from + count - 1}` }, fleeting);
}

/**
 * @param {number} factor above 1 shows more
 * @param {number} location which stays in place
 * @param {boolean} fleeting
 */
export function zoomRows(factor, location, fleeting) {
  const [first, count] = rows();
  const wanted = Math.max(1, factor > 1 ? Math.ceil(count * factor) : Math.floor(count * factor));
  const at = clamp((location + 0.5 - first) / count, 0, 1);
  showRows(clamp(first + at * (count - wanted), location - wanted + 1, location), wanted, fleeting);
}
