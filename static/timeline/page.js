// The timeline: the address is the view, and the server draws it.

import { watchHistory } from "../address.js";
import { joinCompany, moved } from "../company.js";
import { one } from "../dom.js";
import { rememberHome } from "../home.js";
import "../share.js";
import { onSystemTheme } from "../theme.js";
import { moment } from "./axis.js";
import { showControls, watchCommands } from "./commands.js";
import { watchGestures } from "./gestures.js";
import { recolour, refresh } from "./picture.js";
import { hideTip, watchTips } from "./tips.js";
import { interval, onChange, open } from "./view.js";

function title() {
  const [from, to] = interval("select") ?? interval("zoom") ?? [];
  if (from === undefined || to === undefined) return "Timeline";
  return `Timeline, ${[from, to].map((time) => moment(time, (to - from) / 100, to)).join(" to ")}`;
}

rememberHome();
watchCommands();
watchGestures();
watchTips();
showControls();
joinCompany({ open: (query, fleeting) => open(query, fleeting, false), title, spot: async () => ({ title: title() }) });
onChange((own) => {
  moved(own);
  hideTip();
  showControls();
  refresh();
});
watchHistory((query) => open(query, true));
onSystemTheme(recolour);
new ResizeObserver(refresh).observe(one("#stage")); // which also fetches the first frame
