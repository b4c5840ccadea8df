// Forms that call the API, as the Share dialog and the People page have them. A form's `data-api` is its method and
// path, and `data-shows` names the element for the secret that comes back. Elements with `data-fresh` are then renewed.

import { api } from "./api.js";
import { all, around, one } from "./dom.js";
import { leaveIfShutOut } from "./home.js";

/** @typedef {{id: string, url?: string, token?: string}} Issued */

const copiedFor = 2000;

/**
 * @param {string} url
 * @returns {Promise<Document>}
 */
export async function load(url) {
  const answer = await fetch(url);
  if (!answer.ok) await leaveIfShutOut();
  return new DOMParser().parseFromString(await answer.text(), "text/html");
}

/**
 * @param {HTMLElement} root
 * @param {() => string} source the address of the markup that root came from
 */
export function watchForms(root, source) {
  root.addEventListener("submit", async (event) => {
    const form = /** @type {HTMLFormElement | null} */ (around(event, "[data-api]"));
    if (!form) return;
    event.preventDefault();
    if (form.ariaBusy || (form.dataset.confirm && !confirm(form.dataset.confirm))) return;
    const alert = one("[role=alert]", form);
    [form.ariaBusy, alert.textContent] = ["true", ""];
    try {
      const made = await call(form);
      if (form.dataset.shows) show(one(`#${form.dataset.shows}`), made);
      for (const box of all("[data-key]", root))
        box.hidden ||= form.dataset.api?.endsWith(`/${box.dataset.key}`) ?? false;
      renew(root, await load(source()));
    } catch (error) {
      alert.textContent = error instanceof TypeError ? "The server does not answer." : Object(error).message;
    } finally {
      form.ariaBusy = null;
    }
  });
  root.addEventListener("change", (event) => {
    /** @type {HTMLFormElement | null} */ (around(event, "[data-at-once]"))?.requestSubmit();
  });
  root.addEventListener("click", (event) => {
    if (around(event, "[data-copy]")) copy(/** @type {HTMLElement} */ (around(event, ".copyable")));
  });
}

/**
 * @param {HTMLFormElement} form
 * @returns {Promise<Issued>} the link or token that it made, if any
 */
async function call(form) {
  const [method, path] = (form.dataset.api ?? "").split(" ");
  const fields = new FormData(form);
  /** @type {Record<string, unknown>} */
  const body = Object.fromEntries(fields);
  if (fields.has("days")) body.days = Number(body.days);
  if (fields.has("reveal")) body.reveal = Object.fromEntries(fields.getAll("reveal").map((name) => [name, true]));
  return api(method, path, body);
}

/**
 * @param {HTMLElement} box
 * @param {Issued} made which stays in sight until it is revoked
 */
function show(box, made) {
  [box.hidden, box.dataset.key] = [false, made.id];
  /** @type {HTMLInputElement} */ (one("input", box)).value = `${box.dataset.before}${made.url ?? made.token}`;
  copy(box);
}

/** @param {HTMLElement} box Browsers keep the clipboard from pages on plain HTTP, but let those copy a selection. */
async function copy(box) {
  const [field, button] = [/** @type {HTMLInputElement} */ (one("input", box)), one("[data-copy]", box)];
  field.focus();
  field.select();
  try {
    await navigator.clipboard.writeText(field.value);
  } catch {
    if (!document.execCommand("copy")) return;
  }
  button.textContent = "Copied";
  setTimeout(() => (button.textContent = "Copy"), copiedFor);
}

/**
 * @param {HTMLElement} root
 * @param {Document} fresh
 */
function renew(root, fresh) {
  const focused = document.activeElement;
  for (const part of all("[data-fresh]", root)) part.replaceWith(fresh.getElementById(part.id) ?? part);
  if (focused?.isConnected) return;
  all("[aria-label]", root)
    .find((control) => control.ariaLabel === focused?.ariaLabel)
    ?.focus();
}
