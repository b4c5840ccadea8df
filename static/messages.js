// Short messages over the panes. News goes by itself; a notice of a fault stays longer, or until it is clicked.

import { all, around, one } from "./dom.js";

const shelf = one("#toasts");
const lifetimes = { news: 2500, notice: 20000, offer: 10000 };

/**
 * @param {string} text
 * @param {"news" | "notice" | "offer"} kind
 * @param {{ title: string, run: () => void }} [offer]
 */
export function tell(text, kind, offer) {
  for (const earlier of all("p", shelf)) {
    if (earlier.textContent === text) earlier.remove();
  }
  const message = Object.assign(document.createElement("p"), { className: kind, textContent: text });
  if (offer) {
    message.append(Object.assign(document.createElement("button"), { textContent: offer.title, onclick: offer.run }));
  }
  shelf.append(message);
  setTimeout(() => message.remove(), lifetimes[kind]);
}

shelf.addEventListener("click", (event) => around(event, "p")?.remove());
