// The first view, in order of worth: failed tests, findings, gates, what to test next, and then the figures.
"use strict";

const MAX_CAUTION_LENGTH = 360;

function overview() {
  const leads = REPORT.mutation?.functions.map(({ tests }) => tests[0]) ?? [];
  const undetected = [...leads, ...(REPORT.mutation?.uncovered ?? [])];
  const advice = [
    REPORT.suggestions.length > 0 &&
      section("What to test next", expandableList("ol", "suggestions card", REPORT.suggestions, 5, suggestionItem)),
    undetected.length > 0 && section("Changes that no test notices", undetectedList(undetected, 5)),
  ];
  const figures = section(
    "Figures",
    element("div", { class: "figures" }, criterionCards(), REPORT.mutation && mutationCard(REPORT.mutation)),
    REPORT.hint && remark(prose(REPORT.hint)),
  );
  return [
    element("h1", {}, REPORT.title),
    remark(REPORT.summary),
    REPORT.failures.length > 0 && expandableList("ul", "notices", REPORT.failures, 5, failureNotice),
    REPORT.cautions.map(cautionNotice),
    findingsSummary(),
    REPORT.gates.length > 0 && section("Gates", REPORT.gates.map(gateNotice)),
    element("div", { class: advice.some(Boolean) ? "two-columns" : null }, element("div", {}, advice), figures),
    fileTree(),
    REPORT.explorations.length > 0 &&
      section("Explorations", expandableList("ul", "rows card", REPORT.explorations, 5, explorationRow)),
    REPORT.notes.length > 0 &&
      section("Not measured, or only partly", expandableList("ul", "rows card", REPORT.notes, 5, noteRow)),
  ];
}

/** @type {(failure: Failure) => HTMLElement} */
function failureNotice({ test, has_timed_out }) {
  const label = element("b", {}, has_timed_out ? "✕ Timed out: " : "✕ Failed: ");
  return element("p", { class: "notice bad" }, label, testLink(test));
}

/** A long caution is a list of names, which opens. @type {(text: string) => HTMLElement} */
function cautionNotice(text) {
  const label = element("b", {}, "Warning: ");
  const attributes = { class: "notice caution" };
  if (text.length <= MAX_CAUTION_LENGTH) return element("p", attributes, label, prose(text));
  const start = `${withoutBackticks(text.slice(0, MAX_CAUTION_LENGTH / 3))}…`;
  return element("details", attributes, element("summary", {}, label, start), prose(text));
}

/** The findings of a hunt, and the transitions that should not have happened. */
function findingsSummary() {
  const findings = (REPORT.hunt?.findings ?? []).filter(({ is_accepted }) => !is_accepted);
  const rows = findings.map((finding) => [
    link({ view: "findings", finding: finding.id }, prose(finding.title)),
    element("small", {}, placeText(finding)),
  ]);
  for (const machine of REPORT.machines) {
    for (const { key, from, to } of machine.transitions.filter(({ status }) => status === "undeclared")) {
      const sentence = [code(machine.name), " went from ", code(from), " to ", code(to), ", which is not declared"];
      rows.push([link({ view: "transitions", name: machine.name, transition: key }, sentence)]);
    }
  }
  if (!rows.length && !REPORT.hunt) return null;
  const list = rows.length > 0 && expandableList("ul", "rows card urgent", rows, 5, (row) => row);
  return section("Findings", REPORT.hunt && remark(REPORT.hunt.summary), list);
}

/** @type {(gate: Gate) => HTMLElement} */
function gateNotice({ passed, message, causes }) {
  const label = element("b", {}, passed ? "✓ Gate passed: " : "✕ Gate missed: ");
  const causeRow = (/** @type {Cause} */ cause) => [
    REPORT.files[cause.file].has_source
      ? link({ ...sourceRoute(cause.file, cause.line), mutant: cause.mutant }, prose(cause.sentence))
      : prose(cause.sentence),
    element("small", {}, placeText(cause)),
  ];
  const list = causes.length > 0 && expandableList("ul", "rows", causes, 3, causeRow);
  return element("div", { class: passed ? "notice" : "notice bad" }, label, prose(message), list);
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

/** @type {(suggestion: Suggestion) => Child} */
function suggestionItem({ heading, reasons, nearest_test, grid, transition, gaps }) {
  const [lead] = gaps;
  const machine = REPORT.machines.find(({ transitions }) => transitions.some(({ key }) => key === transition));
  const title = machine
    ? link({ view: "transitions", name: machine.name, transition }, prose(heading))
    : link(sourceRoute(lead.file, lead.line, lead.context), prose(heading));
  const gridLink = grid !== null && link({ view: "grid", name: REPORT.grids[grid].name }, "See the grid");
  const allGaps = gaps.length > 1 && element("details", {}, element("summary", {}, `All ${gaps.length} gaps`));
  // Most lists are never opened, and a large report has thousands of gaps.
  if (allGaps) allGaps.ontoggle = () => allGaps.children[1] ?? allGaps.append(gapList(gaps));
  return [
    element("h3", {}, title, element("small", {}, placeText(lead))),
    element("code", { class: "excerpt" }, lead.code),
    remark(
      prose(reasons),
      nearest_test !== null && [" Start from the test ", testLink(nearest_test), "."],
      " ",
      gridLink,
    ),
    allGaps,
  ];
}

/** @type {(gaps: Gap[]) => HTMLElement} */
function gapList(gaps) {
  const row = (/** @type {Gap} */ gap) => [
    link(sourceRoute(gap.file, gap.line, gap.context), prose(gap.sentence)),
    element("small", {}, placeText(gap)),
  ];
  return expandableList("ul", "rows", gaps, 20, row);
}

/** @type {(note: Note) => Child} */
function noteRow({ file, line, reason }) {
  const index = REPORT.files.findIndex(({ path }) => path === file);
  const place = index < 0 ? `${file}:${line}` : placeLink({ file: index, line });
  return [element("span", {}, prose(reason)), element("small", {}, place)];
}

/** @type {(exploration: Report["explorations"][0]) => Child} */
function explorationRow([sentence, inputs]) {
  const inputList = element("pre", { class: "excerpt" }, inputs.join("\n"));
  return element("details", {}, element("summary", {}, prose(sentence)), inputList);
}
