// The panel of notes: opens it, and sends what the viewer writes there. What is saved comes back by the socket.

import { api } from "./api.js";
import { all, around, one } from "./dom.js";
import { tell } from "./messages.js";

const panel = one("#company");
const composer = /** @type {HTMLFormElement | null} */ (document.getElementById("composer"));
const clock = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "short" });

/** @type {{note: string, draft: string} | undefined} the note in the composer, and the text that it took the place of */
let editing;
let selection = "";

/** @param {HTMLElement} form */
const fieldOf = (form) => /** @type {HTMLTextAreaElement} */ (one("textarea", form));

/** @param {boolean} [open] */
export function toggleNotes(open = Boolean(panel.hidden)) {
  const button = one("#notes-button");
  const hadFocus = panel.contains(document.activeElement);
  panel.hidden = !open;
  button.ariaExpanded = String(open);
  document.documentElement.classList.toggle("with-company", open);
  if (open) (composer ? fieldOf(composer) : one("[data-close]", panel)).focus();
  else if (hadFocus) button.focus();
  describeDraft();
}

/** @param {string} [title] of what the page selects */
export function describeDraft(title = selection) {
  selection = title;
  if (composer && !panel.hidden) one("#composer-spot").textContent = editing ? "Editing your note" : title;
}

/** Writes the times of notes as the viewer's browser does. */
export function showNoteTimes() {
  for (const time of all("time", panel)) time.textContent = clock.format(new Date(time.getAttribute("datetime") ?? ""));
}

/**
 * @param {string} method
 * @param {string} path
 * @param {object} [body]
 * @returns {Promise<boolean>} whether it was saved. If not, the viewer has been told why.
 */
async function save(method, path, body) {
  try {
    await api(method, `api/notes${path}`, body);
    return true;
  } catch (error) {
    tell(`Nothing was saved. ${Object(error).message}`, "notice");
    return false;
  }
}

/**
 * @param {HTMLFormElement} form
 * @param {() => Promise<object>} place
 */
async function submit(form, place) {
  const [field, { replyTo }] = [fieldOf(form), form.dataset];
  if (field.readOnly) return;
  field.readOnly = true;
  const text = field.value;
  const saved = await (form === composer && editing
    ? save("PATCH", `/${editing.note}`, { text })
    : save("POST", `?${panel.dataset.runs}`, { text, ...(replyTo ? { reply_to: replyTo } : await place()) }));
  field.readOnly = false;
  if (saved) form.reset();
}

/** @param {HTMLElement} entry */
function edit(entry) {
  const field = fieldOf(/** @type {HTMLFormElement} */ (composer));
  editing = { note: entry.dataset.note ?? "", draft: editing?.draft ?? field.value };
  field.value = one(".text", entry).textContent;
  field.focus();
  describeDraft();
}

/** @param {() => Promise<object>} place gives the page and the spot of a new note */
export function watchNotes(place) {
  one("#notes-button").addEventListener("click", () => toggleNotes());
  composer?.addEventListener("reset", (event) => {
    event.preventDefault();
    [fieldOf(composer).value, editing] = [editing?.draft ?? "", undefined];
    describeDraft();
  });
  panel.addEventListener("submit", (event) => {
    event.preventDefault();
    submit(/** @type {HTMLFormElement} */ (event.target), place);
  });
  panel.addEventListener("click", (event) => {
    const entry = /** @type {HTMLElement} */ (around(event, "[data-note]"));
    if (around(event, "[data-close]")) toggleNotes(false);
    if (around(event, "[data-edit]")) edit(entry);
    if (around(event, "[data-delete]") && confirm("Delete this note for everyone?")) {
      save("DELETE", `/${entry.dataset.note}`);
    }
  });
  panel.addEventListener("keydown", (event) => {
    const form = /** @type {HTMLFormElement | null} */ (around(event, "form"));
    if (event.key === "Escape") toggleNotes(false);
    if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) form?.requestSubmit();
    event.stopPropagation(); // typed letters are no commands
  });
  document.addEventListener("click", (event) => around(event, ".noted") && toggleNotes(true));
}
