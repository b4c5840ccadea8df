// Keeps the address in step with the view, so that back, reload and a pasted link restore it.

import { send } from "./socket.js";

// Browsers limit how often a page may change its address, so a run of fleeting changes writes only some.
const pause = 150;

let shown = location.search.slice(1);
let timer = 0;

/** @returns {string} the query of the view that the page shows */
export function shownQuery() {
  return shown;
}

/** @param {"pushState" | "replaceState"} how */
function write(how) {
  clearTimeout(timer);
  timer = 0;
  history[how](null, "", location.pathname + (shown && `?${shown}`));
}

/**
 * @param {string} query
 * @param {boolean} fleeting whether it takes the place of the last view in the history
 */
export function record(query, fleeting) {
  if (query === shown) return;
  if (timer && !fleeting) write("replaceState");
  shown = query;
  if (!fleeting) write("pushState");
  else timer ||= setTimeout(write, pause, "replaceState");
}

addEventListener("popstate", () => {
  clearTimeout(timer);
  [shown, timer] = [location.search.slice(1), 0];
  send({ do: "open", arg: shown }, true);
});
