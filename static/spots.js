// The three panes as a page with company: what they select, and which of their rows have notes.

import { define } from "./commands.js";
import { joinCompany, moved } from "./company.js";
import { all } from "./dom.js";
import { toggleNotes } from "./notes.js";
import { send } from "./socket.js";

/** Actions that change the view without the viewer having moved. */
const passive = ["open", "resume", "advance", "look", "mark-notes"];

/** @type {object[]} */
let noted = [];
/** @type {((spot: object) => void)[]} */
const asking = [];

const markNotes = () => send({ do: "mark-notes", spots: noted }, true);

/**
 * @param {import("./socket.js").Action} action
 * @param {import("./socket.js").Update} update
 * @param {boolean} changed whether the view has
 */
export function answered(action, update, changed) {
  if (update.spot) for (const resolve of asking.splice(0)) resolve(update.spot);
  if (action.do === "resume" && asking.length > 0) send({ do: "spot" }, true);
  // The server may have begun a new session, which knows of no notes.
  if ((action.do === "open" || action.do === "resume") && noted.length > 0) markNotes();
  moved(changed && !passive.includes(action.do));
}

export function joinWithPanes() {
  define("notes", () => toggleNotes());
  joinCompany({
    open: (query, fleeting) => send({ do: "open", arg: query }, fleeting),
    title: () =>
      all(".foot strong")
        .map((heading) => heading.textContent)
        .filter(Boolean)
        .join(" · "),
    spot: () =>
      new Promise((resolve) => {
        asking.push(resolve);
        send({ do: "spot" }, true);
      }),
    markNotes(spots) {
      if (spots.length + noted.length === 0) return;
      noted = spots;
      markNotes();
    },
  });
}
