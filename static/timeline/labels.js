// The names of the lanes, the bar that scrolls them, and the legend.

import { all, one } from "../dom.js";
import { inner } from "./cells.js";
import { bounds, rows } from "./view.js";

/** @import { Frame, Lane } from "./server.js" */

const lineHeight = 14;
let shownLanes = "";

/**
 * @param {Lane} lane
 * @returns {HTMLElement}
 */
function label(lane) {
  const element = document.createElement(lane.type === "row" ? "button" : "span");
  const height = Math.max(lineHeight, inner(lane));
  Object.assign(element, { textContent: lane.label, title: lane.label, className: lane.worker ? "worker" : "" });
  Object.assign(element.style, { top: `${lane.y}px`, height: `${height}px`, lineHeight: `${height}px` });
  if (lane.type === "row") {
    Object.assign(element.dataset, { do: "unfold", arg: lane.location, run: lane.run });
    element.ariaExpanded = String(Boolean(lane.unfolded));
  }
  return element;
}

/**
 * Where rows are thinner than a line of text, processes are named in preference to their threads.
 * @param {Frame} frame
 */
export function showLabels({ lanes, height }) {
  const named = [];
  const hasMasters = lanes.filter((lane) => lane.type === "row" && !lane.worker).length > 1;
  for (let i = 0, free = 0; i < lanes.length; i++) {
    const lane = lanes[i];
    if (lane.unfolded && lane.y < free) named.pop();
    else if (lane.y < free || lane.type === "stack" || lane.type === "title" || lane.y + lineHeight - 2 > height)
      continue;
    else if (lane.worker && hasMasters && lane.height < lineHeight - 2 && !lane.unfolded) continue;
    named.push(lane);
    free = lane.y + (lane.height < lineHeight - 2 ? lineHeight + 4 : lineHeight - 2);
  }
  const titles = lanes.filter((lane) => lane.type === "title");
  const wanted = [...named, ...titles]
    .map((lane) => [lane.label, lane.location, lane.y, lane.height, lane.unfolded])
    .join();
  if (wanted === shownLanes) return;
  shownLanes = wanted;
  const focused = /** @type {HTMLElement | null} */ (document.querySelector("#labels :focus"))?.dataset;
  one("#labels").replaceChildren(...named.map(label));
  one("#titles").replaceChildren(...titles.map(label));
  if (focused) one(`#labels [data-arg="${focused.arg}"][data-run="${focused.run}"]`)?.focus();
}

export function placeRowBar() {
  const [[first, count], thumb] = [rows(), one("#rowbar div")];
  thumb.hidden = count === bounds.locations;
  const share = Math.max(count / bounds.locations, 0.04);
  Object.assign(thumb.style, {
    top: `${(100 * first * (1 - share)) / Math.max(1, bounds.locations - count)}%`,
    height: `${100 * share}%`,
  });
}

/** @param {Frame} frame */
export function showLegend(frame) {
  const planes = [...frame.lanes, frame.overview].reduce((sum, lane) => sum | (lane?.planes ?? 0), 0);
  for (const entry of all("[data-kind]")) entry.hidden = !(planes & (1 << Number(entry.dataset.kind)));
  for (const entry of all("[data-legend]")) entry.hidden = Object(frame)[`${entry.dataset.legend}`].flat().length === 0;
  const remark = frame.progress < 1 ? `Reading the trace… ${Math.floor(100 * frame.progress)}%` : frame.remark;
  if (one("#remark").textContent !== remark) one("#remark").textContent = remark;
  one("#matches").textContent = frame.matches;
}
