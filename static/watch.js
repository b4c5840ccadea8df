// Follows a link without a secret, such as a run prints. Only a browser that has been let in knows the way on.

import { rememberedHome } from "./home.js";

const home = rememberedHome();
if (home && !location.pathname.startsWith(home)) location.replace(home + document.body.dataset.onward);
