// The Compare dialog, which lists the library's runs to tick.

import { load } from "./access.js";
import { all, dialog, one } from "./dom.js";
import { address } from "./home.js";

const box = dialog("compare");
const field = /** @type {HTMLInputElement | null} */ (box.querySelector("[type=search]"));
let asked = 0;

/** @returns {string[][]} */
function ticked() {
  return all("[name=run]:checked", box).map((tick) => ["run", Object(tick).value]);
}

function allowComparing() {
  const count = ticked().length;
  one(".primary", box).toggleAttribute("disabled", count < 2 || count > Number(one("#candidates").dataset.most));
}

async function list() {
  const [mine, runs] = [++asked, ticked()];
  const query = new URLSearchParams([...runs, ["search", field?.value ?? ""]]);
  const fresh = await load(address(`compare/candidates?${query}`)).catch(() => undefined);
  if (mine !== asked) return;
  if (String(runs) !== String(ticked())) return list(); // or a tick that was made meanwhile would be lost
  one("#candidates").replaceWith(fresh?.getElementById("candidates") ?? one("#candidates"));
  allowComparing();
}

/** Opens the dialog with the page's runs ticked. */
export async function openCompare() {
  if (field) await list();
  box.showModal();
}

field?.addEventListener("input", list);
box.addEventListener("change", allowComparing);
