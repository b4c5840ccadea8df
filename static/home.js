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

/** For a page whose socket has closed: if that is because access has ended, makes way for the page that says so. */
export async function leaveIfShutOut() {
  const answer = await fetch(address("api/me")).catch(() => undefined);
  if (answer?.status === 401 || answer?.status === 410) location.reload();
}
