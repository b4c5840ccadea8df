// The page's colours follow the system until the user chooses, and the choice is kept in the browser.

const stored = "cubist-theme";
const system = matchMedia("(prefers-color-scheme: dark)");

/** @returns {boolean} whether the page is drawn in dark colours */
export function isDark() {
  const chosen = document.documentElement.dataset.theme;
  return chosen ? chosen === "dark" : system.matches;
}

/** Switches between light and dark. */
export function switchTheme() {
  const theme = isDark() ? "light" : "dark";
  document.documentElement.dataset.theme = theme;
  localStorage.setItem(stored, theme);
}

/** @param {() => void} listener runs when the system changes its colours */
export function onSystemTheme(listener) {
  system.addEventListener("change", listener);
}

const chosen = localStorage.getItem(stored);
if (chosen) document.documentElement.dataset.theme = chosen;
