// The secret path under which the server's pages lie. Unlike a cookie, what a page stores stays with its port.

const { root, home, keep } = document.documentElement.dataset;
const stored = `cubist-home${root}`;

/**
 * @param {string} page such as "api/links"
 * @returns {string} this visitor's address of it
 */
export function address(page) {
  return home + page;
}

/** Keeps the path of a visitor who has been let in. */
export function rememberHome() {
  if (home && keep !== undefined) localStorage.setItem(stored, home);
}

/** @returns {string | null} */
export function rememberedHome() {
  return localStorage.getItem(stored);
}

/** The code with which the server closes the sockets of an experiment that was deleted. */
const trashed = 4410;
let leaving = false;

/**
 * If access has ended or the experiment was deleted, makes way for the page that says so.
 * @param {CloseEvent} [closing] of one of the page's sockets
 */
export async function leaveIfShutOut(closing) {
  if (closing?.code !== trashed) {
    const answer = await fetch(address("api/me")).catch(() => undefined);
    if (answer?.status !== 401 && answer?.status !== 410) return;
  }
  if (!leaving) location.reload();
  leaving = true;
}
