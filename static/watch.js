// Follows the link that a run prints. That has no secret, so only a browser that has been let in knows the way on.

import { rememberedHome } from "./home.js";

const home = rememberedHome();
if (home) location.replace(`${home}e/${encodeURIComponent(document.body.dataset.experiment ?? "")}`);
