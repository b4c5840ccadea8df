// The Share dialog. It shares the page's address, so a page needs only to keep its view there. One whose address
// does not name its runs has another in `data-shared`.

import { load, watchForms } from "./access.js";
import { all, around, dialog, one } from "./dom.js";
import { address } from "./home.js";

const box = dialog("share");

function source() {
  const page = one("[data-shared]")?.dataset.shared ?? location.href.slice((location.origin + address("")).length);
  return address(`share?${new URLSearchParams({ page })}`);
}

/** Opens the dialog on the view as it stands. */
export async function openShare() {
  const content = one("#sharing", box);
  if (content) {
    const fresh = await load(source()).catch(() => undefined);
    const failure = Object.assign(content.cloneNode(), { textContent: "The server does not answer." });
    content.replaceWith(fresh?.getElementById("sharing") ?? failure);
  }
  box.showModal();
}

/** @param {Event} event */
function passTicksOn(event) {
  const link = /** @type {HTMLAnchorElement | null} */ (around(event, "[data-export]"));
  if (!link) return;
  const url = new URL(link.href);
  url.searchParams.delete("reveal");
  for (const tick of all("[name=reveal]:checked", box)) url.searchParams.append("reveal", Object(tick).value);
  link.href = url.href;
}

if (box) {
  watchForms(box, source);
  box.addEventListener("click", passTicksOn);
  one("[data-share]")?.addEventListener("click", openShare);
}
