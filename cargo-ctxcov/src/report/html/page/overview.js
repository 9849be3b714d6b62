// The first view: the figures, the gates, and what to test next.
"use strict";

function overview() {
  const leads = REPORT.mutation?.functions.map(({ tests }) => tests[0]) ?? [];
  const undetected = [...leads, ...(REPORT.mutation?.uncovered ?? [])];
  const advice = [
    REPORT.suggestions.length > 0 &&
      section("What to test next", expandableList("ol", "suggestions card", REPORT.suggestions, 4, suggestionItem)),
    undetected.length > 0 && section("Changes that no test notices", undetectedList(undetected, 5)),
  ];
  const figures = section(
    "Figures",
    element("div", { class: "figures" }, criterionCards(), REPORT.mutation && mutationCard(REPORT.mutation)),
    REPORT.absent.length > 0 && absentContexts(),
  );
  return [
    element("h1", {}, REPORT.title),
    remark(REPORT.summary),
    REPORT.cautions.map((text) => element("p", { class: "notice bad" }, prose(text))),
    REPORT.gates.map(gateNotice),
    REPORT.hunt && huntSections(REPORT.hunt),
    element("div", { class: advice.some(Boolean) ? "two-columns" : null }, element("div", {}, advice), figures),
    fileTree(),
    REPORT.explorations.length > 0 &&
      section("Explorations", expandableList("ul", "rows card", REPORT.explorations, 5, explorationRow)),
    REPORT.notes.length > 0 &&
      section("Not measured, or only partly", expandableList("ul", "rows card", REPORT.notes, 5, noteRow)),
  ];
}

/** @type {(gate: Gate) => HTMLElement} */
function gateNotice({ passed, message }) {
  const label = element("b", {}, passed ? "✓ Gate passed: " : "✕ Gate missed: ");
  return element("p", { class: passed ? "notice" : "notice bad" }, label, prose(message));
}

/** @type {(title: string, ...children: Child[]) => HTMLElement} */
const figureCard = (title, ...children) => element("div", { class: "card" }, element("h3", {}, title), children);

/** @type {(name: string, figure: Figure) => HTMLElement} */
function figureRow(name, figure) {
  return element(
    "div",
    { class: "figure" },
    element("span", {}, name),
    element("small", {}, `${figure.covered.toLocaleString("en")} / ${figure.total.toLocaleString("en")}`),
    element("b", {}, percent(figure)),
    bar(figure),
  );
}

/** The card's title names the group, so the row for `state.branch` says only "branch".
 * @type {(criterion: Criterion) => HTMLElement} */
function criterionRow(criterion) {
  const name = criterion.group ? criterion.name.slice(`${criterion.group}.`.length) : criterion.name;
  if (!criterion.is_count) return figureRow(name, criterion);
  const pairs = element("small", {}, count(criterion.covered, "pair"));
  return element("div", { class: "figure" }, element("span", {}, name), pairs);
}

/** @type {(group: string | null) => string} */
function groupTitle(group) {
  if (group === null) return "In any context";
  return group === "dataflow" ? "Data flow" : `By ${group}`;
}

/** A card for each group of criteria. */
function criterionCards() {
  const groups = new Set(REPORT.criteria.map(({ group }) => group));
  return [...groups].map((group) => {
    const criteria = REPORT.criteria.filter((criterion) => criterion.group === group);
    return figureCard(groupTitle(group), criteria.map(criterionRow));
  });
}

/** @type {(mutation: Mutation) => HTMLElement} */
function mutationCard({ figure, is_part, score, statuses }) {
  const row = figure.total > 0 && figureRow("detected", figure);
  return figureCard("Mutation", row, remark(is_part ? `${score}.` : statuses));
}

function absentContexts() {
  const rows = REPORT.absent.map(([kind, advice]) => element("li", {}, element("b", {}, kind), `: ${advice}`));
  return element(
    "details",
    { class: "remark" },
    element("summary", {}, `Not applicable: ${REPORT.absent.map(([kind]) => kind).join(", ")}`),
    element("ul", {}, rows),
  );
}

/** @type {(suggestion: Suggestion) => Child} */
function suggestionItem({ heading, grid, count: gapCount, gaps }) {
  const gridRoute = grid === null ? null : { view: "grid", name: REPORT.grids[grid].name };
  const allGapsRoute = gridRoute ? { ...gridRoute, gaps: 1 } : sourceRoute(gaps[0].file, gaps[0].line);
  return [
    element("h3", {}, element("span", {}, prose(heading)), gridRoute && link(gridRoute, "See the grid")),
    element("ul", { class: "rows" }, gaps.map(gapRow)),
    gapCount > gaps.length && remark(link(allGapsRoute, `and ${gapCount - gaps.length} more`)),
  ];
}

/** @type {(gap: Gap) => HTMLElement} */
function gapRow({ file, line, context, sentence, code }) {
  return element(
    "li",
    {},
    link(sourceRoute(file, line, context), prose(sentence)),
    element("small", {}, `${REPORT.files[file].path}:${line}`),
    element("code", { class: "excerpt" }, code),
  );
}

/** @type {(note: Note) => Child} */
function noteRow({ file, line, reason }) {
  const place = `${file}:${line}`;
  // A file without figures has no source view to link to.
  const index = REPORT.files.findIndex(({ path, figures }) => path === file && Object.keys(figures).length > 0);
  const placeLink = index < 0 ? place : link(sourceRoute(index, line), place);
  return [element("span", {}, prose(reason)), element("small", {}, placeLink)];
}

/** @type {(exploration: Report["explorations"][0]) => Child} */
function explorationRow([sentence, inputs]) {
  const inputList = element("pre", { class: "excerpt" }, inputs.join("\n"));
  return element("details", {}, element("summary", {}, prose(sentence)), inputList);
}
