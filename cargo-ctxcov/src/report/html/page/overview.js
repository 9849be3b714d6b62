// The first view: the figures, the gates, and what to test next.
"use strict";

function overview() {
  const gate = (/** @type {Report["gates"][0]} */ { passed, message }) =>
    element("p", { class: passed ? "notice" : "notice bad" }, element("b", {}, passed ? "✓ Gate passed: " : "✕ Gate missed: "), prose(message));
  const advice = [
    REPORT.leads.length > 0 && section("What to test next", shortList("ol", "leads card", REPORT.leads, 4, lead)),
    !!REPORT.mutation?.undetected.length && section("Changes that no test notices", undetectedList(REPORT.mutation.undetected, 5)),
  ];
  return [
    element("h1", {}, REPORT.title),
    remark(REPORT.summary),
    REPORT.cautions.map((text) => element("p", { class: "notice bad" }, prose(text))),
    REPORT.gates.map(gate),
    element(
      "div",
      { class: advice.some(Boolean) ? "beside" : null },
      element("div", {}, advice),
      section("Figures", element("div", { class: "figures" }, figureCards()), REPORT.absent.length > 0 && absentContexts()),
    ),
    fileTree(),
    REPORT.explorations.length > 0 && section("Explorations", shortList("ul", "rows card", REPORT.explorations, 5, explorationRow)),
    REPORT.notes.length > 0 && section("Not measured, or only partly", shortList("ul", "rows card", REPORT.notes, 5, noteRow)),
  ];
}

function figureCards() {
  /** @type {(name: string, figure: Figure) => HTMLElement} */
  const row = (name, figure) =>
    element(
      "div",
      { class: "figure" },
      element("span", {}, name),
      element("small", {}, `${figure.covered.toLocaleString("en")} / ${figure.total.toLocaleString("en")}`),
      element("b", {}, percent(figure)),
      bar(figure),
    );
  /** @type {(title: string, ...children: Child[]) => HTMLElement} */
  const card = (title, ...children) => element("div", { class: "card" }, element("h3", {}, title), children);
  const criterion = (/** @type {Report["criteria"][0]} */ each) => {
    const name = each.name.split(".").at(-1) ?? "";
    return each.is_count ? element("div", { class: "figure" }, element("span", {}, name), element("small", {}, count(each.covered, "pair"))) : row(name, each);
  };
  const kinds = [...new Set(REPORT.criteria.map(({ group }) => group))];
  const ofKind = (/** @type {string | null} */ kind) =>
    card(
      kind === "dataflow" ? "Data flow" : kind ? `By ${kind}` : "In any context",
      REPORT.criteria.filter((each) => each.group === kind).map(criterion),
    );
  const mutation = REPORT.mutation;
  return [
    kinds.map(ofKind),
    mutation && card("Mutation", mutation.figure.total > 0 && row("detected", mutation.figure), remark(mutation.is_part ? `${mutation.score}.` : mutation.statuses)),
  ];
}

function absentContexts() {
  return element(
    "details",
    { class: "remark" },
    element("summary", {}, `Not applicable: ${REPORT.absent.map(([kind]) => kind).join(", ")}`),
    element("ul", {}, REPORT.absent.map(([kind, advice]) => element("li", {}, element("b", {}, kind), `: ${advice}`))),
  );
}

/** @type {(lead: Report["leads"][0]) => Child} */
function lead({ heading, grid, count: all, gaps }) {
  const gap = (/** @type {Gap} */ { file, line, context, sentence, code }) => [
    link(inSource(file, line, context), prose(sentence)),
    element("small", {}, `${REPORT.files[file].path}:${line}`),
    element("code", { class: "excerpt" }, code),
  ];
  const inGrid = { view: "grid", name: grid === null ? null : REPORT.grids[grid].name };
  const toGrid = grid !== null && link(inGrid, "See the grid");
  return [
    element("h3", {}, element("span", {}, prose(heading)), toGrid),
    element("ul", { class: "rows" }, gaps.map((each) => element("li", {}, gap(each)))),
    all > gaps.length && remark(link(grid === null ? inSource(gaps[0].file, gaps[0].line) : { ...inGrid, gaps: 1 }, `and ${all - gaps.length} more`)),
  ];
}

/** @type {(note: Note) => Child} */
function noteRow({ file, line, reason }) {
  const [index, place] = [REPORT.files.findIndex(({ path, figures }) => path === file && Object.keys(figures).length), `${file}:${line}`];
  return [element("span", {}, prose(reason)), element("small", {}, index < 0 ? place : link(inSource(index, line), place))];
}

/** @type {(exploration: Report["explorations"][0]) => Child} */
const explorationRow = ([sentence, inputs]) =>
  element("details", {}, element("summary", {}, prose(sentence)), element("pre", { class: "excerpt" }, inputs.join("\n")));
