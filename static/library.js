// The library: ticking experiments, and what can be done with them.

import { api } from "./api.js";
import { all, around, dialog, one } from "./dom.js";
import { address, rememberHome } from "./home.js";
import { onListed, refresh } from "./library-list.js";
import { tell } from "./messages.js";
import { switchTheme } from "./theme.js";
import { acceptUploads } from "./uploads.js";

const bar = one("#ticked");
const pagesOfRuns = ["compare", "scaling", "trends"];

/** @type {Set<string>} in the order of ticking, so that the first is a comparison's baseline; it outlasts a search */
const ticks = new Set();
let inTrash = false;
let lastTicked = "";

const rows = () => all("#list tr[data-id]");
/** @param {HTMLElement} row */
const idOf = (row) => row.dataset.id ?? "";
/** @param {HTMLElement} within */
const box = (within) => /** @type {HTMLInputElement} */ (one("input", within));
/** @param {number} count */
const experiments = (count) => `${count} experiment${count === 1 ? "" : "s"}`;
/** @param {FormDataEntryValue | null} text */
const tagsIn = (text) => String(text).split(",");

function showTicks() {
  if (inTrash !== one("#list").hasAttribute("data-in-trash")) {
    inTrash = !inTrash;
    ticks.clear();
  }
  for (const row of rows()) box(row).checked = ticks.has(idOf(row));
  for (const head of all("#list thead")) box(head).checked = rows().every((row) => ticks.has(idOf(row)));
  bar.hidden = ticks.size === 0;
  one("output", bar).textContent = `${ticks.size} ticked`;
  for (const button of all(".action", bar)) button.hidden = button.hasAttribute("data-inside-trash") !== inTrash;
  for (const page of pagesOfRuns) one(`[data-do=${page}]`).toggleAttribute("disabled", ticks.size < 2);
  const compare = one("[data-do=compare]");
  compare.title = ticks.size < 2 ? "Tick another run to compare with" : "The first that you ticked is the baseline";
}

/**
 * @param {HTMLElement} field
 * @param {boolean} range whether to go on from the row that was ticked last
 */
function tick(field, range) {
  const ids = rows().map(idOf);
  const row = field.closest("tr")?.dataset.id;
  const from = ids.indexOf(range && ids.includes(lastTicked) ? lastTicked : (row ?? ""));
  const to = ids.indexOf(row ?? "");
  for (const id of row ? ids.slice(Math.min(from, to), Math.max(from, to) + 1) : ids) {
    if (/** @type {HTMLInputElement} */ (field).checked) ticks.add(id);
    else ticks.delete(id);
  }
  lastTicked = row ?? "";
  showTicks();
}

/**
 * @param {string[]} ids
 * @param {object} edit
 */
async function change(ids, edit) {
  await api("PATCH", "api/experiments", { ids, ...edit });
  await refresh();
}

/** @param {() => unknown} work */
async function attempt(work) {
  try {
    await work();
  } catch (error) {
    tell(Object(error).message, "notice");
  }
}

/** @param {boolean} trashed */
async function move(trashed) {
  const ids = [...ticks];
  await change(ids, { trashed });
  untick();
  const undo = { title: "Undo", run: () => attempt(() => change(ids, { trashed: !trashed })) };
  tell(
    trashed ? `Moved ${experiments(ids.length)} to the trash.` : `Restored ${experiments(ids.length)}.`,
    "offer",
    undo,
  );
}

async function purge() {
  if (!confirm(`Delete ${experiments(ticks.size)} for good, with all files and notes? This cannot be undone.`)) return;
  await api("DELETE", `api/trash?${new URLSearchParams([...ticks].map((id) => ["id", id]))}`);
  untick();
  await refresh();
}

function untick() {
  ticks.clear();
  showTicks();
}

/**
 * Shows a dialog until what it asks for has been saved.
 * @param {string} id
 * @param {Record<string, string | undefined>} values
 * @param {(fields: FormData) => Promise<void>} save
 */
function ask(id, values, save) {
  const form = /** @type {HTMLFormElement} */ (one("form.access", dialog(id)));
  const alert = one("[role=alert]", form);
  for (const field of form.querySelectorAll("input")) field.value = values[field.name] ?? "";
  alert.textContent = "";
  form.onsubmit = (event) => {
    event.preventDefault();
    save(new FormData(form)).then(
      () => dialog(id).close(),
      (error) => (alert.textContent = error.message),
    );
  };
  dialog(id).showModal();
  box(form).select();
}

/** @param {HTMLElement} row Only what was changed is sent, so that a colleague's edit of the rest stands. */
function describe(row) {
  const before = { ...row.dataset };
  ask("describe", before, (fields) => {
    const changed = [...fields].filter(([name, value]) => value !== before[name]);
    const edit = changed.map(([name, value]) => [name, name === "tags" ? tagsIn(value) : value]);
    return change([before.id ?? ""], Object.fromEntries(edit));
  });
}

/** @param {string} page */
function openTicked(page) {
  location.assign(address(`${page}?${new URLSearchParams([...ticks].map((id) => ["run", id]))}`));
}

/** @type {Record<string, (event: Event) => unknown>} */
const commands = {
  theme: switchTheme,
  ...Object.fromEntries(pagesOfRuns.map((page) => [page, () => openTicked(page)])),
  tag: () =>
    ask("retag", {}, (fields) =>
      change([...ticks], { addTags: tagsIn(fields.get("add")), removeTags: tagsIn(fields.get("remove")) }),
    ),
  edit: (event) => describe(/** @type {HTMLElement} */ (around(event, "tr"))),
  trash: () => move(true),
  restore: () => move(false),
  purge,
  untick,
};

document.addEventListener("click", (event) => {
  const field = around(event, ".tick input");
  if (field) tick(field, event.shiftKey);
  else attempt(() => commands[around(event, "[data-do]")?.dataset.do ?? ""]?.(event));
});
onListed(showTicks);
showTicks();
rememberHome();
if (document.getElementById("dropping")) acceptUploads();
