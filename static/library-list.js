// Keeps the list of experiments in step with the search, the address and the server.

import { around, one } from "./dom.js";
import { address, leaveIfShutOut } from "./home.js";
import { swap } from "./morph.js";

const pollEvery = 2000;
const field = /** @type {HTMLInputElement} */ (one(".search input"));

let listed = () => {};
/** @type {AbortController | undefined} */
let loading;
let loaded = Promise.resolve();
let outdated = false;

/** @param {() => void} listener runs whenever the rows have changed */
export function onListed(listener) {
  listed = listener;
}

/** @param {boolean} [polling] asks for the list only if the library has changed */
export function refresh(polling = false) {
  loading?.abort();
  loading = new AbortController();
  outdated ||= !polling;
  document.body.ariaBusy = String(!polling);
  loaded = load(loading.signal);
  return loaded;
}

/** @param {AbortSignal} signal */
async function load(signal) {
  const query = new URLSearchParams(location.search);
  if (!outdated) query.set("revision", one("#list").dataset.revision ?? "");
  let trouble = "";
  try {
    const answer = await fetch(address(`list?${query}`), { signal });
    if (!answer.ok) throw new Error(answer.statusText);
    if (answer.status === 200) {
      swap(await answer.text(), false);
      listed();
    }
    outdated = false;
  } catch {
    if (signal.aborted) return;
    trouble = "Reconnecting…";
    leaveIfShutOut();
  }
  loading = undefined;
  one("#connection").textContent = trouble;
  document.body.ariaBusy = "false";
}

function followAddress() {
  field.value = new URLSearchParams(location.search).get("q") ?? "";
  refresh();
}

field.addEventListener("input", () => {
  const url = new URL(location.href);
  url.searchParams.delete("limit");
  if (field.value) url.searchParams.set("q", field.value);
  else url.searchParams.delete("q");
  history.replaceState(null, "", url);
  refresh();
});
field.form?.addEventListener("submit", async (event) => {
  event.preventDefault();
  await loaded;
  one("#list a.title")?.click();
});
document.addEventListener("click", (event) => {
  const link = around(event, '#list a[href^="?"]');
  if (!link || event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  history.pushState(null, "", link.getAttribute("href"));
  followAddress();
});
document.addEventListener("keydown", (event) => {
  if (event.key !== "/" || around(event, "dialog, [type=search]")) return;
  event.preventDefault();
  field.focus();
});
addEventListener("popstate", followAddress);
setInterval(() => document.hidden || loading || refresh(true), pollEvery);
document.body.ariaBusy = "false";
