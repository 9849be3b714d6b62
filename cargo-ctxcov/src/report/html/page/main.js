// Draws the view that the URL names, and handles the keys and the theme.
"use strict";

/** A view returns `null` if the report lacks what the route names.
 * @type {Map<string, (route: Route) => Child | Promise<Child>>} */
const VIEWS = new Map(
  Object.entries({
    overview,
    grids: gridList,
    grid: gridView,
    source: sourceView,
    mutants: mutantsView,
    analysis: analysisView,
  }),
);

const MAIN = /** @type {HTMLElement} */ (document.querySelector("main"));

/** The chosen line counts as in sight if it is clear of the sticky tools above, and has room for its panel below. */
const TOP_MARGIN_PX = 60;
const BOTTOM_MARGIN_PX = 160;

/** @type {Route} */
let shownRoute = {};

/** @type {(view: string) => void} */
function drawNavigation(view) {
  const tabs = ["overview"];
  if (REPORT.grids.length) tabs.push("grids");
  if (REPORT.mutation) tabs.push("mutants");
  if (REPORT.analysis) tabs.push("analysis");
  const currentTab = view === "grid" ? "grids" : view;
  const links = tabs.map((tab) => {
    const attributes = { href: routeUrl({ view: tab }), "aria-current": tab === currentTab ? "page" : null };
    return element("a", attributes, capitalize(tab));
  });
  document.querySelector("nav")?.replaceChildren(...links);
}

/** How far the route's line is below the top of the window, in pixels. @type {(route: Route) => number | undefined} */
const lineOffset = (route) => MAIN.querySelector(`[data-line="${Number(route.line)}"]`)?.getBoundingClientRect().top;

/** A line that was in sight stays where it was. Any other goes a third of the way down the window.
 * @type {(route: Route, offsetBefore: number | undefined) => void} */
function scrollToLine(route, offsetBefore) {
  const offset = lineOffset(route);
  if (offset === undefined) return;
  const wasInSight =
    offsetBefore !== undefined && offsetBefore > TOP_MARGIN_PX && offsetBefore < innerHeight - BOTTOM_MARGIN_PX;
  scrollBy(0, offset - (wasInSight ? offsetBefore : innerHeight / 3));
}

async function drawView() {
  const hash = location.hash;
  const route = currentRoute();
  const view = route.view ?? "overview";
  const content = await VIEWS.get(view)?.(route);
  // The user went elsewhere while a source file was loading.
  if (hash !== location.hash) return;

  const staysInFile = view === "source" && route.file === shownRoute.file;
  const scrollBefore = staysInFile ? scrollY : 0;
  const offsetBefore = staysInFile ? lineOffset(route) : undefined;
  const focusedDropdown = document.activeElement?.closest("select")?.name;

  shownRoute = route;
  drawNavigation(view);
  MAIN.replaceChildren();
  populate(MAIN, {}, [content ?? [element("h1", {}, "This report has no such page"), link({}, "Go to the overview")]]);
  document.title = `${MAIN.querySelector("h1")?.textContent} · ctxcov`;

  scrollTo(0, scrollBefore);
  scrollToLine(route, offsetBefore);
  const focused = MAIN.querySelector(`select[name="${focusedDropdown}"]`) ?? MAIN.querySelector(".chosen > a") ?? MAIN;
  /** @type {HTMLElement} */ (focused).focus({ preventScroll: true });
}

/** Clicks the button that has this key as its shortcut. @type {(event: KeyboardEvent) => void} */
function handleShortcut({ key, target, ctrlKey, metaKey, altKey }) {
  const isTyping = target instanceof Element && target.matches("input, select");
  if (isTyping || ctrlKey || metaKey || altKey) return;
  const buttons = [...MAIN.querySelectorAll("button")];
  buttons.find((button) => button.getAttribute("aria-keyshortcuts") === key)?.click();
}

function toggleTheme() {
  const { style } = document.documentElement;
  const isDark = style.colorScheme ? style.colorScheme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  style.colorScheme = isDark ? "light" : "dark";
}

addEventListener("hashchange", drawView);
addEventListener("keydown", handleShortcut);
document.querySelector("#theme")?.addEventListener("click", toggleTheme);
drawView();
