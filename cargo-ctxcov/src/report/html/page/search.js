// The search box in the header, and the view of its results.
"use strict";

const SEARCH_BOX = /** @type {HTMLInputElement} */ (document.querySelector("#search"));

/** The results of each kind that are shown before "Show more". */
const MAX_RESULTS = 8;

function enableSearchBox() {
  SEARCH_BOX.oninput = () => {
    const url = routeUrl({ view: "search", text: SEARCH_BOX.value });
    // All the keys of one search make one step of the history.
    if (currentRoute().view === "search") location.replace(url);
    else location.hash = url;
  };
  SEARCH_BOX.onkeydown = async (event) => {
    if (event.key === "Escape") SEARCH_BOX.blur();
    if (!["Enter", "ArrowDown"].includes(event.key) || currentRoute().view !== "search") return;
    event.preventDefault();
    // The last key's results may not be drawn yet.
    await showRoute();
    const first = /** @type {HTMLElement | null} */ (MAIN.querySelector(".results a"));
    if (event.key === "Enter") first?.click();
    else first?.focus();
  };
}

/** @type {(route: Route) => void} */
function showSearchText(route) {
  const text = route.view === "search" ? String(route.text ?? "") : "";
  if (SEARCH_BOX.value !== text) SEARCH_BOX.value = text;
}

/** 0 for the name itself or its last part, 1 for the start of that part, 2 for any other match. `null` for none.
 * @type {(name: string, text: string) => number | null} */
function matchRank(name, text) {
  const whole = name.toLowerCase();
  const plain = whole.replace(/<.*>/, "");
  if (!whole.includes(text) && !plain.includes(text)) return null;
  const last = plain.split(/::|\//).at(-1) ?? "";
  if ([whole, plain, last].includes(text)) return 0;
  return last.startsWith(text) ? 1 : 2;
}

/** The matching items, the best first.
 * @type {<T>(title: string, items: T[], text: string, namesOf: (item: T) => string[], draw: (item: T) => Child)
 *   => SearchResults[]} */
function searchIn(title, items, text, namesOf, draw) {
  const ranked = items.flatMap((item) => {
    const ranks = namesOf(item).flatMap((name) => matchRank(name, text) ?? []);
    return ranks.length ? [{ item, rank: Math.min(...ranks) }] : [];
  });
  if (!ranked.length) return [];
  ranked.sort((one, other) => one.rank - other.rank);
  const list = expandableList("ul", "rows card results", ranked, MAX_RESULTS, ({ item }) => draw(item));
  return [{ rank: ranked[0].rank, content: section(`${title} (${ranked.length})`, list) }];
}

/** The types and traits that have methods or contexts. */
function typeNames() {
  const owners = [...REPORT.functions, ...REPORT.grids].flatMap(({ owner }) => owner ?? []);
  const columns = REPORT.grids.filter(({ kind }) => kind === "implementor").flatMap(({ contexts }) => contexts);
  const implementors = columns.map((context) => REPORT.contexts[context].name);
  return [...new Set([...owners, ...implementors].map(withoutGenerics))];
}

/** @type {(route: Route) => Child} */
function searchView(route) {
  const text = String(route.text ?? "")
    .trim()
    .toLowerCase();
  const title = element("h1", {}, "Search");
  if (!text) return [title, remark("Type a part of the name of a function, type, file or test.")];
  const files = [...REPORT.files.keys()].filter((file) => REPORT.files[file].has_source);
  const pathOf = (/** @type {number} */ file) => REPORT.files[file].path;
  const kinds = [
    ...searchIn("Functions", REPORT.functions, text, (each) => [each.name, ...(each.expansions ?? [])], functionRow),
    ...searchIn(
      "Types and traits",
      typeNames(),
      text,
      (name) => [name],
      (name) => link({ view: "type", name }, name),
    ),
    ...searchIn(
      "Files",
      files,
      text,
      (file) => [pathOf(file)],
      (file) => link(sourceRoute(file), pathOf(file)),
    ),
    ...searchIn("Tests", [...REPORT.tests.keys()], text, (test) => [REPORT.tests[test]], testLink),
  ];
  kinds.sort((one, other) => one.rank - other.rank);
  const hint = kinds.length ? "Enter opens the first result." : "No function, type, file or test has that in its name.";
  return [title, remark(hint), narrowingRemark(), kinds.map(({ content }) => content)];
}
