// The list of experiments: narrows it to the rows that have every typed word.

import { all, one } from "./dom.js";
import { rememberHome } from "./home.js";
import { switchTheme } from "./theme.js";

const field = /** @type {HTMLInputElement} */ (one(".search input"));
const rows = all("tbody tr").map((row) => ({
  row,
  text: all("td:nth-child(-n + 3)", row)
    .map((cell) => cell.textContent.toLowerCase())
    .join(" "),
}));

field.addEventListener("input", () => {
  const words = field.value.toLowerCase().split(/\s+/);
  for (const { row, text } of rows) row.hidden = !words.every((word) => text.includes(word));
  const count = all("tbody tr:not([hidden])").length;
  one("#count").textContent = count < rows.length ? `${count} of ${rows.length}` : String(count);
});
field.addEventListener("keydown", (event) => {
  if (event.key === "Enter") one("tbody tr:not([hidden]) a")?.click();
});
rememberHome();
one("[data-do=theme]").addEventListener("click", switchTheme);
