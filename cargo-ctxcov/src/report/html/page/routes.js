// Routes, which are the parameters in the URL's fragment, and the links that lead to them.
"use strict";

/** The URL fragment for a route, such as `#view=source&line=3`. @type {(route: Route) => string} */
function routeUrl(route) {
  const given = Object.entries(route).filter(([, value]) => value != null && value !== "");
  return "#" + new URLSearchParams(given.map(([name, value]) => [name, String(value)]));
}

const currentRoute = () => Object.fromEntries(new URLSearchParams(location.hash.slice(1)));

/** Saves a choice in the URL without drawing the view again. @type {(change: Route) => void} */
const updateRoute = (change) => history.replaceState(history.state, "", routeUrl({ ...currentRoute(), ...change }));

/** Goes to the current route with these changes. @type {(change: Route) => void} */
function navigate(change) {
  location.hash = routeUrl({ ...currentRoute(), ...change });
}

/** @type {(route: Route, ...children: Child[]) => HTMLAnchorElement} */
const link = (route, ...children) => element("a", { href: routeUrl(route) }, children);

/** @type {(file: number, line?: number, context?: number | null) => Route} */
const sourceRoute = (file, line, context) => ({
  view: "source",
  file: REPORT.files[file].path,
  line,
  context: context == null ? null : REPORT.contexts[context].key,
});

/** @type {(place: Place) => string} */
const placeText = ({ file, line }) => `${REPORT.files[file].path}:${line}`;

/** A file without goals or mutants has no source view, so its places are plain text.
 * @type {(place: Place, text?: Child) => Child} */
function placeLink(place, text = placeText(place)) {
  return REPORT.files[place.file].has_source ? link(sourceRoute(place.file, place.line), text) : text;
}

/** @type {(test: number) => HTMLElement} */
const testLink = (test) => link({ view: "test", name: REPORT.tests[test] }, REPORT.tests[test]);

/** The names of some contexts that are shown together. Namesakes get their longer labels.
 * @type {(contexts: number[]) => string[]} */
function distinctNames(contexts) {
  const shown = contexts.map((context) => REPORT.contexts[context]);
  const names = shown.map(({ name }) => name);
  return shown.map(({ name, label }) => (names.indexOf(name) === names.lastIndexOf(name) ? name : label));
}
