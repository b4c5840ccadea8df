// The editor of derived metrics: presets, completion and the live preview.

import { around, dialog, markOption, one } from "./dom.js";
import { send } from "./socket.js";

/** @typedef {{Text: string, Detail: string}} Completion */

const mostCompletions = 40;
const editor = dialog("editor");

const form = () => /** @type {HTMLFormElement} */ (one("#draft"));
const expression = () => /** @type {HTMLTextAreaElement} */ (one("[name=Expression]"));

/** @param {"preview" | "define"} what */
function submit(what) {
  const draft = Object.fromEntries(new FormData(form()));
  send({ do: what, pane: "metric", arg: form().dataset.replaces, draft }, what === "preview");
}

/** @returns {string} the beginning of a name just before the caret */
function wordAtCaret() {
  const { value, selectionStart } = expression();
  return /(\$\{?|[A-Za-z_])[\w:#]*$|\$\{?$/.exec(value.slice(0, selectionStart))?.[0] ?? "";
}

/** @param {string} word */
function offerCompletions(word) {
  /** @type {Completion[]} */
  const known = JSON.parse(form().dataset.completions ?? "[]");
  const position = (/** @type {Completion} */ { Text }) => Text.toLowerCase().indexOf(word.toLowerCase());
  const options = known
    .filter((completion) => word && position(completion) >= 0)
    .toSorted((a, b) => position(a) - position(b))
    .slice(0, mostCompletions)
    .map(({ Text, Detail }, index) => {
      const option = Object.assign(document.createElement("div"), { id: `completion-${index}`, role: "option" });
      option.append(
        Object.assign(document.createElement("code"), { textContent: Text }),
        Object.assign(document.createElement("small"), { textContent: Detail }),
      );
      return option;
    });
  const list = one("#completions");
  list.replaceChildren(...options);
  list.hidden = options.length === 0;
  markOption(list, expression(), 0);
}

/** @param {HTMLElement} option */
function complete(option) {
  const field = expression();
  const start = field.selectionStart - wordAtCaret().length;
  field.setRangeText(one("code", option).textContent, start, field.selectionEnd, "end");
  field.focus();
  offerCompletions("");
  submit("preview");
}

/** @param {Record<string, string>} preset */
function fill(preset) {
  for (const field of form().querySelectorAll("input, textarea, select")) {
    const input = /** @type {HTMLInputElement} */ (field);
    input.value = preset[input.name] || (field instanceof HTMLSelectElement ? field.options[0].value : "");
  }
  submit("preview");
}

/** @param {KeyboardEvent} event */
function takeKey(event) {
  const list = one("#completions");
  const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
  if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) submit("define");
  else if (list.hidden) return;
  else if (step) markOption(list, expression(), step);
  else if (event.key === "Enter" || event.key === "Tab") complete(one("[aria-selected=true]", list));
  else if (event.key === "Escape") offerCompletions("");
  else return;
  event.preventDefault();
}

/** Brings the editor's form to life, whichever draft the server puts into it. */
export function watchEditor() {
  editor.addEventListener("keydown", takeKey);
  editor.addEventListener("input", (event) => {
    offerCompletions(event.target === expression() ? wordAtCaret() : "");
    submit("preview");
  });
  editor.addEventListener("click", (event) => {
    const [option, preset] = [around(event, "[role=option]"), around(event, "[data-preset]")];
    if (option) return complete(option);
    offerCompletions("");
    if (preset) fill(JSON.parse(preset.dataset.preset ?? ""));
  });
  editor.addEventListener("submit", (event) => {
    if (event.target !== form()) return;
    event.preventDefault();
    submit("define");
  });
}
