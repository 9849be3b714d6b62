// Draws the view that the address names.
"use strict";

/** A view gives nothing if the report lacks what the route names. @type {Map<string, (route: Route) => Child | Promise<Child>>} */
const VIEWS = new Map(Object.entries({ overview, grids: gridList, grid: gridView, source: sourceView, mutants: mutantsView, analysis: analysisView }));

const MAIN = /** @type {HTMLElement} */ (document.querySelector("main"));

/** @type {Route} */
let shownRoute = {};

/** @type {(view: string) => void} */
function drawNavigation(view) {
  const tabs = Object.entries({ overview: true, grids: REPORT.grids.length, mutants: REPORT.mutation, analysis: REPORT.analysis });
  const tab = (/** @type {string} */ name) =>
    element("a", { href: address({ view: name }), "aria-current": name.startsWith(view) ? "page" : null }, name[0].toUpperCase() + name.slice(1));
  document.querySelector("nav")?.replaceChildren(...tabs.filter(([, isThere]) => isThere).map(([name]) => tab(name)));
}

async function drawView() {
  const [hash, route] = [location.hash, currentRoute()];
  const view = route.view ?? "overview";
  const content = await VIEWS.get(view)?.(route);
  if (hash !== location.hash) return;

  const staysInFile = view === "source" && route.file === shownRoute.file;
  const focusedChooser = document.activeElement?.closest("select")?.getAttribute("aria-label");
  const place = () => MAIN.querySelector(`[data-line="${Number(route.line)}"]`)?.getBoundingClientRect().top;
  const [scrolled, placeBefore] = [scrollY, staysInFile ? place() : undefined];
  shownRoute = route;
  drawNavigation(view);
  MAIN.replaceChildren();
  filled(MAIN, {}, [content ?? [element("h1", {}, "This report has no such page"), link({}, "Go to the overview")]]);
  document.title = `${MAIN.querySelector("h1")?.textContent} · ctxcov`;

  // A line that was in sight stays where it was.
  scrollTo(0, staysInFile ? scrolled : 0);
  const wanted = placeBefore !== undefined && placeBefore > 60 && placeBefore < innerHeight - 160 ? placeBefore : innerHeight / 3;
  scrollBy(0, (place() ?? wanted) - wanted);
  const focused = MAIN.querySelector(`select[aria-label="${focusedChooser}"]`) ?? MAIN.querySelector(".chosen > a") ?? MAIN;
  /** @type {HTMLElement} */ (focused).focus({ preventScroll: true });
}

addEventListener("hashchange", drawView);
addEventListener("keydown", ({ key, target, ctrlKey, metaKey, altKey }) => {
  const isTyping = target instanceof Element && target.matches("input, select");
  if (isTyping || ctrlKey || metaKey || altKey) return;
  [...MAIN.querySelectorAll("button")].find((button) => button.getAttribute("aria-keyshortcuts") === key)?.click();
});
document.querySelector("#theme")?.addEventListener("click", () => {
  const { style } = document.documentElement;
  const isDark = style.colorScheme ? style.colorScheme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  style.colorScheme = isDark ? "light" : "dark";
});
drawView();
