// The secret path under which the server's pages lie. Unlike a cookie, what a page stores stays with its port.

const stored = "cubist-home";

/** Keeps the path that the page's link to all experiments has. */
export function rememberHome() {
  localStorage.setItem(stored, document.querySelector(".brand")?.getAttribute("href") ?? "");
}

/** @returns {string | null} */
export function rememberedHome() {
  return localStorage.getItem(stored);
}
