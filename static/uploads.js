// Sends dropped and chosen files to the library, and shows how far each upload is.

import { around, one } from "./dom.js";
import { address } from "./home.js";
import { refresh } from "./library-list.js";

/** @typedef {{ path: string, file: File }} Item */

/** One upload goes at a time, which leaves the browser connections for the page. */
let queue = Promise.resolve();
let unfinished = 0;

export function acceptUploads() {
  const veil = one("#dropping");
  addEventListener("dragover", (event) => {
    if (!event.dataTransfer?.types.includes("Files")) return;
    event.preventDefault();
    veil.hidden = false;
  });
  addEventListener("dragleave", (event) => (veil.hidden ||= !event.relatedTarget));
  addEventListener("drop", (event) => {
    if (!event.dataTransfer?.types.includes("Files")) return;
    event.preventDefault();
    veil.hidden = true;
    const entries = [...event.dataTransfer.items].map((item) => item.webkitGetAsEntry()).filter((e) => e !== null);
    const names = entries.map((entry) => entry.name);
    if (entries.length > 0) upload(names, () => Array.fromAsync(walk(entries)));
  });
  document.addEventListener("click", (event) => {
    document.getElementById(around(event, "[data-choose]")?.dataset.choose ?? "")?.click();
  });
  document.addEventListener("change", (event) => {
    const chooser = /** @type {HTMLInputElement | null} */ (around(event, "[type=file]"));
    if (!chooser?.files?.length) return;
    const items = [...chooser.files].map((file) => ({ path: file.webkitRelativePath || file.name, file }));
    upload([...new Set(items.map(({ path }) => path.split("/")[0]))], async () => items);
    chooser.value = "";
  });
  addEventListener("beforeunload", (event) => unfinished > 0 && event.preventDefault());
}

/**
 * @param {FileSystemEntry[]} entries
 * @returns {AsyncGenerator<Item>}
 */
async function* walk(entries) {
  for (const entry of entries.filter(({ name }) => !name.startsWith("."))) {
    if (entry.isFile) {
      const file = await new Promise((...settle) => /** @type {FileSystemFileEntry} */ (entry).file(...settle));
      yield { path: entry.fullPath.slice(1), file };
      continue;
    }
    const reader = /** @type {FileSystemDirectoryEntry} */ (entry).createReader();
    const next = () => new Promise((...settle) => reader.readEntries(...settle));
    for (let some = await next(); some.length > 0; some = await next()) yield* walk(some);
  }
}

/**
 * Files that come together go together, since they may be the parts of one experiment.
 * @param {string[]} names
 * @param {() => Promise<Item[]>} gather
 */
function upload(names, gather) {
  const template = /** @type {HTMLTemplateElement} */ (one("#upload"));
  const line = /** @type {HTMLElement} */ (one("li", template.content).cloneNode(true));
  const cancel = new AbortController();
  one("strong", line).textContent = names[0] + (names.length > 1 ? ` and ${names.length - 1} more` : "");
  one("span", line).textContent = "Waiting…";
  one("button", line).addEventListener("click", () => {
    cancel.abort();
    line.remove();
  });
  one("#uploads").append(line);
  unfinished++;
  queue = queue.then(async () => {
    try {
      showReceipts(line, await send(await gather(), line, cancel.signal));
      refresh();
    } catch (error) {
      line.dataset.outcome = "failed";
      one("span", line).textContent = Object(error).message;
    }
    unfinished--;
  });
}

/**
 * Only XMLHttpRequest tells how much it has sent.
 * @param {Item[]} items
 * @param {HTMLElement} line
 * @param {AbortSignal} signal
 * @returns {Promise<{ id: string, name: string }[]>}
 */
async function send(items, line, signal) {
  signal.throwIfAborted();
  const { limit, limitText } = one("#dropping").dataset;
  if (items.reduce((bytes, { file }) => bytes + file.size, 0) > Number(limit)) {
    throw new Error(`This server takes at most ${limitText} at a time.`);
  }
  const form = new FormData();
  for (const { path, file } of items) form.append("file", file, path);
  const request = new XMLHttpRequest();
  request.upload.addEventListener("progress", ({ loaded, total }) => {
    one("progress", line).setAttribute("value", String(loaded / total));
    one("span", line).textContent = loaded < total ? `${Math.floor((100 * loaded) / total)}%` : "Checking…";
  });
  signal.addEventListener("abort", () => request.abort());
  request.open("POST", address("api/experiments"));
  request.responseType = "json";
  request.send(form);
  await new Promise((resolve) => request.addEventListener("loadend", resolve));
  if (request.status === 201) return request.response;
  if (request.status === 0) throw new Error("The connection to the server broke. Try again.");
  throw new Error(request.response?.error ?? `The server answers ${request.status} ${request.statusText}.`);
}

/**
 * @param {HTMLElement} line
 * @param {{ id: string, name: string }[]} receipts
 */
function showReceipts(line, receipts) {
  line.dataset.outcome = "stored";
  const link = Object.assign(document.createElement("a"), {
    href: address(`e/${receipts[0].id}`),
    textContent: "Open",
  });
  if (receipts.length === 1) one("span", line).replaceChildren("Stored. ", link);
  else one("span", line).textContent = `Stored ${receipts.length} experiments.`;
}
