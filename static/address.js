// Keeps the address in step with the view, so that back, reload and a pasted link restore it.

// A change of address keeps the browser busy for as long as drawing the view does, so it waits until that is done.
// Browsers also limit how often it may happen, so of a run of fleeting changes only some are written.
const [stepDelay, fleetingDelay] = [0, 150];

let shown = location.search.slice(1);
/** @type {{how: "pushState" | "replaceState"} | undefined} the change that is yet to be written */
let pending;

/** @returns {string} the query of the view that the page shows */
export function shownQuery() {
  return shown;
}

function write() {
  if (pending) history[pending.how](null, "", location.pathname + (shown && `?${shown}`));
  pending = undefined;
}

/**
 * @param {string} query
 * @param {boolean} fleeting whether it takes the place of the last view in the history
 * @param {number} [calm] milliseconds without another change that must pass before it is written
 */
export function record(query, fleeting, calm) {
  if (query === shown) return;
  if (!fleeting) write();
  shown = query;
  if (pending && !calm) return;
  const change = (pending = { how: pending?.how ?? (fleeting ? "replaceState" : "pushState") });
  const delay = calm ?? (fleeting ? fleetingDelay : stepDelay);
  requestAnimationFrame(() => setTimeout(() => pending === change && write(), delay));
}

/** @param {(query: string) => void} open is called when the viewer goes back or forward */
export function watchHistory(open) {
  addEventListener("popstate", () => {
    [shown, pending] = [location.search.slice(1), undefined];
    open(shown);
  });
}
