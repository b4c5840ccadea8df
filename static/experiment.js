// The page of the three panes: sends what the viewer does to the server, and applies its answers.

import { record, shownQuery, watchHistory } from "./address.js";
import { watchControls } from "./commands.js";
import { dialog, one } from "./dom.js";
import { watchEditor } from "./editor.js";
import { rememberHome } from "./home.js";
import { watchKeys } from "./keys.js";
import { arrange, watchLayout } from "./layout.js";
import { holdsStill } from "./live.js";
import { tell } from "./messages.js";
import { swap } from "./morph.js";
import { suggested } from "./palette.js";
import { axes, bodyOf, place, screen, watchPanes } from "./panes.js";
import { refreshTip, showTip, watchPointer } from "./pointer.js";
import { copy } from "./save.js";
import { connect, isBehind, send } from "./socket.js";
import { answered, joinWithPanes } from "./spots.js";
import { onSystemTheme } from "./theme.js";

/** @type {import("./socket.js").Page["apply"]} */
function apply(update, { action, fleeting }) {
  const before = shownQuery();
  const typing = isBehind() || action.do === "threshold" || action.do === "advance";
  for (const fragment of update.fragments ?? []) swap(fragment, typing);
  if (update.order) {
    arrange(update.order);
    for (const axis of axes) place(bodyOf(axis), update.scroll?.[axis], update.shift?.[axis]);
  }
  if (update.query !== undefined) record(update.query, fleeting);
  if (update.renumbered) refreshTip();
  if (update.tip !== undefined) showTip(update.tip);
  if (update.open) dialog(update.open).showModal();
  if (update.close) dialog(update.close).close();
  if (action.do === "suggest") suggested();
  for (const notice of update.notices ?? []) tell(notice, "notice");
  answered(action, update, before !== shownQuery());
  report(update);
}

/** @param {import("./socket.js").Update} update */
async function report(update) {
  if (update.copy && !(await copy(update.copy))) return;
  if (update.toast) tell(update.toast, "news");
}

/** @param {boolean} connected */
function status(connected) {
  const [line, text] = [one("#connection"), connected ? "" : "Reconnecting…"];
  if (line.textContent !== text) line.textContent = text;
}

rememberHome();
watchLayout();
watchPanes();
watchControls();
watchPointer();
watchKeys();
watchEditor();
joinWithPanes();
watchHistory((query) => send({ do: "open", arg: query }, true));
onSystemTheme(() => send({ do: "look" }, true));
connect({ screen, query: shownQuery, apply, status, holdsStill });
