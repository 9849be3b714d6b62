// Shows the page that the URL names, and handles the keys and the theme.
"use strict";

/** A view returns `null` if the report lacks what the route names.
 * @type {Map<string, (route: Route) => View | Promise<View>>} */
const VIEWS = new Map(
  Object.entries({
    overview,
    findings: findingsView,
    grids: gridList,
    grid: gridView,
    transitions: transitionsView,
    decisions: decisionsView,
    mutants: mutantsView,
    why: whyView,
    checks: checksView,
    analysis: analysisView,
    source: sourceView,
    search: searchView,
    type: typeView,
    test: testView,
  }),
);

const TABS = [
  { view: "overview", title: "Overview", isShown: true },
  { view: "findings", title: "Findings", isShown: REPORT.hunt !== null },
  { view: "grids", title: "Grids", isShown: REPORT.grids.length > 0 },
  { view: "transitions", title: "Transitions", isShown: REPORT.machines.length > 0 },
  { view: "decisions", title: "MC/DC", isShown: REPORT.decisions.length > 0 },
  { view: "mutants", title: "Mutants", isShown: REPORT.mutation !== null },
  { view: "why", title: "Why", isShown: Boolean(REPORT.mutation?.needs) },
  { view: "checks", title: "By context", isShown: Boolean(REPORT.mutation?.context_score) },
  { view: "analysis", title: "Analysis", isShown: REPORT.analysis !== null },
];

/** The parameters that only choose something within a page, which is then not drawn again. */
const SELECTION = { line: null, mutant: null, transition: null, finding: null };

/** Back finds this many earlier pages as they were left. */
const MAX_VISITS = 50;

/** By the id of its entry in the browser's history. @type {Map<number, Visit>} */
const visits = new Map();

/** @type {{ entry: number, route: Route, page: Page } | null} */
let shown = null;

/** The id of the current entry in the browser's history. */
function historyEntry() {
  if (!history.state) history.replaceState({ entry: Math.random() }, "");
  return /** @type {number} */ (history.state.entry);
}

/** @type {(view: Route[string]) => void} */
function drawNavigation(view) {
  const currentTab = view === "grid" ? "grids" : view;
  const links = TABS.filter(({ isShown }) => isShown).map(({ view, title }) =>
    element("a", { href: routeUrl({ view }), "aria-current": view === currentTab ? "page" : null }, title),
  );
  document.querySelector("nav")?.replaceChildren(...links);
}

/** @type {(route: Route) => Promise<Page>} */
async function drawPage(route) {
  const missing = [element("h1", {}, "This report has no such page"), link({ view: "overview" }, "Go to the overview")];
  const view = (await VIEWS.get(String(route.view))?.(route)) ?? missing;
  if (typeof view === "object" && "select" in view)
    return { root: element("div", {}, view.content), select: view.select };
  return { root: element("div", {}, view) };
}

/** The page that is shown, if the route only chooses something else in it. @type {(route: Route) => Page | null} */
function pageToKeep(route) {
  const withoutSelection = (/** @type {Route} */ each) =>
    routeUrl({ ...each, ...SELECTION })
      .slice(1)
      .split("&")
      .sort();
  if (!shown?.page.select) return null;
  return String(withoutSelection(route)) === String(withoutSelection(shown.route)) ? shown.page : null;
}

/** @type {(entry: number, visit: Visit) => void} */
function rememberVisit(entry, visit) {
  visits.delete(entry);
  visits.set(entry, visit);
  if (visits.size > MAX_VISITS) visits.delete([...visits.keys()][0]);
}

/** @type {(page: Page, route: Route) => void} */
function showPage(page, route) {
  if (page.root.parentNode === MAIN) return;
  drawNavigation(route.view);
  MAIN.replaceChildren(page.root);
  document.title = `${MAIN.querySelector("h1")?.textContent} · ctxcov`;
  showSearchText(route);
}

async function showRoute() {
  const hash = location.hash;
  /** @type {Route} */
  const route = { view: "overview", ...currentRoute() };
  const entry = historyEntry();
  const visit = visits.get(entry);
  const page = visit?.page ?? pageToKeep(route) ?? (await drawPage(route));
  // The user went elsewhere while a source file was loading.
  if (hash !== location.hash) return;

  const left = currentPosition(route);
  const staysInView = route.view === shown?.route.view;
  const staysInPlace =
    page === shown?.page || (staysInView && route.view === "source" && route.file === shown?.route.file);
  const isTyping = route.view === "search" && left.focused === SEARCH_BOX;
  // Each key of a search replaces the history's entry, so there is no going back to it.
  if (shown && !(isTyping && staysInView)) rememberVisit(shown.entry, { page: shown.page, position: left });
  shown = { entry, route, page };
  showPage(page, route);

  const selected = page.select?.(route);
  const dropdown = staysInView ? successorOfDropdown(left.focused) : null;
  restorePosition(visit?.position ?? (staysInPlace ? left : TOP_OF_PAGE));
  if (selected && !visit && !dropdown) reveal(selected);
  if (!isTyping) focusFirstOf([dropdown, visit?.position.focused, selected, left.focused]);
}

/** A dropdown that made its page be drawn again has a namesake in the new one.
 * @type {(focused: Element | null) => Element | null} */
function successorOfDropdown(focused) {
  const isReplaced = focused instanceof HTMLSelectElement && !focused.isConnected;
  return isReplaced ? MAIN.querySelector(`select[name="${focused.name}"]`) : null;
}

/** @type {(candidates: (Element | null | undefined)[]) => void} */
function focusFirstOf(candidates) {
  const target = candidates.find((each) => each && each !== MAIN && MAIN.contains(each)) ?? MAIN;
  /** @type {HTMLElement} */ (target).focus({ preventScroll: true });
}

/** Goes to the search box, or clicks the button that has this key. @type {(event: KeyboardEvent) => void} */
function handleShortcut(event) {
  const { key, target, ctrlKey, metaKey, altKey } = event;
  const isTyping = target instanceof Element && target.matches("input[type=search], select");
  if (isTyping || ctrlKey || metaKey || altKey) return;
  if (key === "/") {
    event.preventDefault();
    SEARCH_BOX.focus();
    SEARCH_BOX.select();
  }
  const buttons = [...MAIN.querySelectorAll("button")];
  buttons.find((button) => button.getAttribute("aria-keyshortcuts") === key)?.click();
}

function toggleTheme() {
  const { style } = document.documentElement;
  const isDark = style.colorScheme ? style.colorScheme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  style.colorScheme = isDark ? "light" : "dark";
}

history.scrollRestoration = "manual";
addEventListener("hashchange", showRoute);
addEventListener("keydown", handleShortcut);
document.querySelector("#theme")?.addEventListener("click", toggleTheme);
enableSearchBox();
showRoute();
