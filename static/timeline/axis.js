// What shows time: the ruler, the minimap with its lens, and the selection. They follow the view without the server.

import { one } from "../dom.js";
import { Sheet } from "./cells.js";
import { colour, prepare } from "./colours.js";
import { bounds, interval, isZoomed, shown } from "./view.js";

/** @import { Range } from "./view.js" */

const units = ["s", "ms", "µs", "ns"];

/** @param {number} seconds which choose the unit */
function unitOf(seconds) {
  const step = Math.max(0, Math.min(Math.ceil(-Math.log10(seconds * 1.0005) / 3), units.length - 1));
  return { name: units[step], factor: 1000 ** step };
}

/** @param {number} seconds */
export function duration(seconds) {
  const { name, factor } = unitOf(seconds);
  return `${(seconds * factor).toLocaleString("en", { maximumSignificantDigits: 3, minimumSignificantDigits: 3 })} ${name}`;
}

/**
 * @param {number} seconds
 * @param {number} step the least difference that must show
 * @param {number} largest which chooses the unit
 */
export function moment(seconds, step, largest) {
  const { name, factor } = unitOf(Math.max(largest, step));
  const decimals = Math.max(0, Math.min(Math.ceil(-Math.log10(step * factor) - 1e-9), 15));
  const digits = (seconds * factor).toFixed(decimals);
  return `${digits.replace(/(?<=\.(\d{3})+)(?=\d)/g, "\u202f")} ${name}`;
}

export function paintRuler() {
  const [canvas, [from, to]] = [one("#ruler"), shown()];
  const { clientWidth: width, clientHeight: height } = canvas;
  const context = prepare(canvas, width, height);
  context.fillStyle = colour("background").css;
  context.fillRect(0, 0, width, height);
  const largest = Math.max(-from, to);
  const room = 36 + context.measureText(moment(largest, (to - from) / 20, largest)).width;
  const least = ((to - from) * room) / width;
  const power = 10 ** Math.floor(Math.log10(least));
  const step = power * ([1, 2, 5].find((multiple) => multiple * power >= least) ?? 10);
  const parts = step === 2 * power ? 4 : 5;
  for (let i = 0, first = Math.floor(from / step); i <= (width / room + 2) * parts; i++) {
    const [time, major] = [(first + i / parts) * step, i % parts === 0];
    const x = Math.round(((time - from) / (to - from)) * width);
    context.fillStyle = colour(major ? "faint" : "line").css;
    context.fillRect(x, major ? 6 : height - 5, 1, height);
    if (!major || x < 0) continue;
    const label = moment(time, step, largest);
    if (x + 5 + context.measureText(label).width <= width) context.fillText(label, x + 5, 11);
  }
  one("#span").textContent = `${duration(to - from)} shown`;
}

/** @param {import("./server.js").Frame} frame */
export function paintMinimap({ overview, planes, extent }) {
  const canvas = one("#minimap canvas");
  const { clientWidth: width, clientHeight: height } = canvas;
  const [context, sheet] = [prepare(canvas, width, height), new Sheet(width, height, planes, false)];
  if (overview) sheet.add({ ...overview, height: height + 3 });
  sheet.drawOn(context);
  one("#extent").textContent = `${duration(extent[1] - extent[0])} in all`;
}

/**
 * @param {HTMLElement} element
 * @param {Range} part
 * @param {Range} whole
 */
function cover(element, part, [from, to]) {
  const [left, right] = part.map((time) => 100 * Math.max(-0.01, Math.min((time - from) / (to - from), 1.01)));
  Object.assign(element.style, { left: `${left}%`, width: `${right - left}%` });
}

export function placeMarks() {
  const [selected, selection, [from, to]] = [interval("select"), one("#selection"), shown()];
  cover(one("#lens"), shown(), bounds.extent);
  one("#lens").hidden = !isZoomed();
  selection.hidden = !selected || selected[1] < from || selected[0] > to;
  if (!selected) return;
  cover(selection, selected, shown());
  one("output", selection).textContent = duration(selected[1] - selected[0]);
}
