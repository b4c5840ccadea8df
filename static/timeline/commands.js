// What keys and buttons do. The keys themselves are those that the help lists.

import { all, around, dialog, one } from "../dom.js";
import { tell } from "../messages.js";
import { switchTheme } from "../theme.js";
import { frame, recolour } from "./picture.js";
import { ask } from "./server.js";
import { bounds, change, clamp, interval, numbers, open, panBy, query, rows, shown } from "./view.js";
import { showRows, written, zoomBy, zoomRows, zoomTo } from "./view.js";

const layers = ["messages", "collectives", "waits", "critical"];
const field = /** @type {HTMLInputElement} */ (one("#find"));

function hidden() {
  return query().get("hide")?.split(",") ?? ["critical"];
}

/** @param {string} layer */
function toggle(layer) {
  change({ hide: layers.filter((each) => hidden().includes(each) !== (each === layer)).join() });
}

/** @returns {number} the location that is picked, or else the first in view */
function currentLocation() {
  return numbers("visit")[1] ?? rows()[0];
}

/** @returns {number} the share of the width that a zoom by key keeps in place */
function focus() {
  const [[from, to], time] = [shown(), numbers("visit")[3]];
  return time > from && time < to ? (time - from) / (to - from) : 0.5;
}

/** @param {number} step */
function pickRow(step) {
  const [[first, count], [from, to], [run = 0, had]] = [rows(), shown(), numbers("visit")];
  const location = had === undefined ? first : clamp(had + step, 0, bounds.locations - 1);
  change({ visit: [run, location, 0, from + focus() * (to - from)].join() }, true);
  showRows(clamp(first, location - count + 1, location), count, true);
}

/** @param {string} [location] */
function unfold(location) {
  const toggled = new Set([Number(location ?? currentLocation())]);
  const unfolded = new Set(query().has("stack") ? numbers("stack") : frame?.unfolded);
  change({ stack: [...unfolded.symmetricDifference(toggled)].sort((a, b) => a - b).join() });
}

export function zoomToPicked() {
  const [from, to] = frame?.picked?.times ?? [];
  if (from !== undefined && to !== undefined) zoomTo([from - (to - from) / 10, to + (to - from) / 10]);
}

function zoomToSelected() {
  const selected = interval("select");
  if (!selected) return zoomToPicked();
  zoomTo(selected);
  change({ select: undefined }, true);
}

/**
 * Goes to the view that the server suggests.
 * @param {string} what
 * @param {Record<string, number>} more
 * @param {string} otherwise
 */
async function consult(what, more, otherwise) {
  document.body.ariaBusy = "true";
  const suggested = await ask(what, more).then(
    (answer) => answer.json(),
    () => undefined,
  );
  if (suggested === "") tell(otherwise, "news");
  open(suggested || query().toString().replaceAll("%2C", ","), false);
}

/** @param {Record<string, number>} more */
function findNext(more) {
  if (field.value.trim()) consult("next", more, "No function of that name is called.");
  else field.focus();
}

/** @type {Record<string, (arg: string | undefined, repeated: boolean) => void>} */
const commands = {
  "zoom-in": (_, repeated) => zoomBy(repeated ? 0.85 : 0.5, focus(), repeated),
  "zoom-out": (_, repeated) => zoomBy(repeated ? 1 / 0.85 : 2, focus(), repeated),
  earlier: (_, repeated) => panBy(repeated ? -0.05 : -0.2, true),
  later: (_, repeated) => panBy(repeated ? 0.05 : 0.2, true),
  "zoom-selected": zoomToSelected,
  whole() {
    zoomTo(bounds.extent);
    change({ rows: undefined }, true);
  },
  "fewer-rows": () => zoomRows(0.5, currentLocation(), false),
  "more-rows": () => zoomRows(2, currentLocation(), false),
  up: () => pickRow(-1),
  down: () => pickRow(1),
  "page-up": () => showRows(rows()[0] - rows()[1], rows()[1], true),
  "page-down": () => showRows(rows()[0] + rows()[1], rows()[1], true),
  unfold,
  find: () => field.select(),
  next: () => findNext({}),
  previous: () => findNext({ back: 1 }),
  select: () => change({ select: frame?.picked?.times?.join() ?? written(shown()) }),
  clear: () => change(interval("select") ? { select: undefined } : { visit: undefined, wait: undefined }),
  align: () => consult("aligned", {}, "First pick a call of a function that both traces have."),
  tab: (name) => change({ tab: name || undefined }),
  theme() {
    switchTheme();
    recolour();
  },
  help: () => dialog("help").showModal(),
  ...Object.fromEntries(layers.map((layer) => [layer, () => toggle(layer)])),
};

/** Makes the controls show the view. */
export function showControls() {
  const now = query();
  for (const layer of layers) one(`#tools [data-do=${layer}]`).ariaPressed = String(!hidden().includes(layer));
  for (const tab of all("#side [role=tab]")) tab.ariaSelected = String(tab.dataset.arg === (now.get("tab") ?? ""));
  for (const box of all("#counters input")) Object.assign(box, { checked: now.has("counter", Object(box).value) });
  one("#counters-button")?.classList.toggle("used", now.has("counter"));
  one("#align")?.toggleAttribute("hidden", !now.has("run"));
  if (field.value !== (now.get("find") ?? "")) field.value = now.get("find") ?? "";
}

/** @param {MouseEvent} event */
function click(event) {
  const [button, link] = [around(event, "[data-do]"), around(event, "a[data-view]")];
  if (button) commands[`${button.dataset.do}`]?.(button.dataset.arg, false);
  if (!link || event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  open(`${link.getAttribute("href")}`.slice(1), false);
}

export function watchCommands() {
  const byKey = new Map(
    all("[data-command]").flatMap(({ dataset }) =>
      JSON.parse(`${dataset.keys}`).map((/** @type {string} */ key) => [key, commands[`${dataset.command}`]]),
    ),
  );
  document.addEventListener("click", click);
  document.addEventListener("keydown", (event) => {
    const command = byKey.get(event.key);
    const taken = around(event, "input, textarea, select, dialog, #company") || one("#counters:popover-open");
    if (!command || taken || event.metaKey || event.ctrlKey !== event.altKey) return; // both are AltGr
    event.preventDefault();
    command(undefined, event.repeat);
  });
  field.oninput = () => change({ find: field.value || undefined }, query().has("find"));
  field.onkeydown = (event) => {
    if (event.key === "Enter") findNext(event.shiftKey ? { back: 1 } : {});
    if (event.key === "Escape" && !field.value) one("#stage").focus();
  };
  one("#counters")?.addEventListener("change", () => {
    change({ counter: all("#counters :checked").map((box) => Object(box).value) });
  });
  one("#other")?.addEventListener("change", ({ target }) => {
    const wanted = query();
    for (const key of ["run", "shift", "visit", "stack"]) wanted.delete(key);
    if (Object(target).value) wanted.set("run", Object(target).value);
    location.search = wanted.toString();
  });
}
