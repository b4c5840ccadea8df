// The Scaling and Trends pages: the address is the view, and the server draws it.

import { record, shownQuery, watchHistory } from "../address.js";
import { around, one } from "../dom.js";
import { leaveIfShutOut, rememberHome } from "../home.js";
import { swap } from "../morph.js";
import "../share.js";
import { switchTheme } from "../theme.js";
import { watchCharts } from "./charts.js";

const retryAfter = 1000;

/** @type {AbortController | undefined} */
let loading;
let retry = 0;

const width = () => String(document.body.clientWidth);

async function refresh() {
  loading?.abort();
  clearTimeout(retry);
  const { signal } = (loading = new AbortController());
  document.body.ariaBusy = "true";
  try {
    const answer = await fetch(`?${shownQuery()}&width=${width()}`, { signal });
    const page = new DOMParser().parseFromString(await answer.text(), "text/html");
    const fresh = page.getElementById("study");
    if (!fresh && answer.status < 500) return location.assign(`?${shownQuery()}`); // which explains the problem
    swap(/** @type {HTMLElement} */ (fresh).outerHTML, document.activeElement instanceof HTMLInputElement);
    settle();
  } catch {
    if (signal.aborted) return;
    one("#connection").textContent = "Reconnecting…";
    retry = setTimeout(refresh, retryAfter);
    leaveIfShutOut();
  }
}

function settle() {
  document.body.ariaBusy = "false";
  document.body.classList.remove("changing");
  if (one("#study").hasAttribute("data-pending")) retry = setTimeout(refresh, retryAfter);
}

/**
 * @param {string} query
 * @param {boolean} [fleeting] whether it takes the place of the last view in the history
 */
function go(query, fleeting = false) {
  record(query, fleeting);
  document.body.classList.add("changing");
  refresh();
}

/** @param {Event} event A search follows each key, and the other controls wait until they are done. */
function control({ target, type }) {
  if (!(target instanceof HTMLInputElement || target instanceof HTMLSelectElement) || !target.closest("#study")) return;
  if ((type === "input") !== (target.type === "search")) return;
  const query = new URLSearchParams(shownQuery());
  const fleeting = type === "input" && query.has(target.name);
  for (const name of [target.name, ...(target.dataset.drops?.split(" ") ?? [])]) query.delete(name);
  if (target.value) query.set(target.name, target.value);
  go(String(query), fleeting);
}

document.addEventListener("input", control);
document.addEventListener("change", control);
document.addEventListener("click", (event) => {
  const link = around(event, '#study a[href^="?"]');
  if (around(event, "[data-do=theme]")) switchTheme();
  if (!link || event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  go(link.getAttribute("href")?.slice(1) ?? "");
});
rememberHome();
watchCharts();
watchHistory(refresh);
let drawnFor = one("#study").dataset.width;
if (drawnFor === width()) settle();
new ResizeObserver(() => {
  if (drawnFor !== width()) refresh();
  drawnFor = width();
}).observe(document.body);
