// Drives the HTML report in Chromium, from disk. The files share one process, so that each report is made once.

import "./accessibility.js";
import "./hostile_text.js";
import "./overview.js";
import "./search.js";
import "./source.js";
import "./views.js";
