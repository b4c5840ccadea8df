// The People page.

import { watchForms } from "./access.js";
import { one } from "./dom.js";
import { rememberHome } from "./home.js";
import { switchTheme } from "./theme.js";

rememberHome();
watchForms(one("main"), () => location.href);
one("[data-do=theme]").addEventListener("click", switchTheme);
