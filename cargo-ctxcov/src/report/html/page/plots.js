// The view of what `analyze` found, with its plots.
"use strict";

/** @type {(share: number) => string} */
const shareAsPercent = (share) => `${(100 * share).toFixed(1)}%`;

/** The axis of scores ends at 100%. It starts at the multiple of 20% below every mark, and at 80% at most.
 * @type {(criteria: CriterionResult[]) => number} */
function axisStart(criteria) {
  const marks = criteria.flatMap(({ adequate }) => [
    adequate.score_range[0],
    adequate.random_score,
    adequate.stacked_score ?? 1,
  ]);
  return Math.min(0.8, Math.floor(Math.min(...marks) * 5) / 5);
}

/** One criterion's scores, on an axis from `start` to 1.
 * @type {(result: CriterionResult, start: number) => HTMLElement} */
function adequateRow({ name, verdict, helps, gain, adequate }, start) {
  const leftPercent = (/** @type {number} */ share) => (100 * (share - start)) / (1 - start);
  /** @type {(kind: string, share: number | null) => Child} */
  const dot = (kind, share) => {
    if (share === null) return null;
    const title = `${kind}: ${shareAsPercent(share)}`;
    return element("i", { class: `dot ${kind}`, style: `left:${leftPercent(share)}%`, title });
  };
  const [low, high] = adequate.score_range.map(leftPercent);
  const label = `adequate ${shareAsPercent(adequate.score)}, random ${shareAsPercent(adequate.random_score)}`;
  const track = element(
    "span",
    { class: "track", role: "img", "aria-label": label },
    element("i", { class: "range", style: `left:${low}%;width:${high - low}%` }),
    dot("random", adequate.random_score),
    dot("stacked", adequate.stacked_score),
    dot("adequate", adequate.score),
  );
  const result = element("small", {}, element("b", { class: helps ? "helps" : null }, verdict), " ", prose(gain));
  return element("div", { class: "plot-row" }, element("span", {}, name), track, result);
}

/** @type {(criteria: CriterionResult[]) => HTMLElement} */
function adequatePlot(criteria) {
  const start = axisStart(criteria);
  const ticks = [0, 1, 2, 3, 4].map((quarter) => {
    const share = start + (quarter * (1 - start)) / 4;
    return element("small", { style: `left:${25 * quarter}%` }, `${Math.round(100 * share)}%`);
  });
  const axis = element("div", { class: "plot-row" }, element("span"), element("span", { class: "axis" }, ticks));
  /** @type {(kind: string, meaning: string) => HTMLElement} */
  const legendEntry = (kind, meaning) => element("span", {}, element("i", { class: `dot ${kind}` }), meaning);
  return section(
    "Adequate sets against random ones",
    remark(
      "Each row shows the share of mutants that tests picked to cover a criterion kill, and that as many others do. " +
        "The further the filled dot lies to the right of the open marks, the more the criterion is worth.",
    ),
    legend(
      [],
      legendEntry("adequate", "adequate, with the middle 95% of trials"),
      legendEntry("random", "random"),
      legendEntry("stacked", "the plain criterion at that size"),
    ),
    element("div", { class: "card padded" }, criteria.map((result) => adequateRow(result, start)), axis),
  );
}

/** Each size of suite has a shape of its own, so that no reader depends on colour alone. */
const SIZE_SIGNS = ["●", "▲", "■", "◆", "✚"];

/** A point for each random suite: its score against its coverage. @type {(result: CriterionResult) => SVGElement} */
function scatterPlot({ name, suites }) {
  const x = (/** @type {number} */ share) => 52 + 330 * share;
  const y = (/** @type {number} */ share) => 290 - 280 * share;
  const gridLines = [0, 0.25, 0.5, 0.75, 1].map((share) => [
    svgElement("path", { class: "rule", d: `M${x(0)} ${y(share)}H${x(1)}M${x(share)} ${y(0)}V${y(1)}` }),
    svgElement("text", { x: x(share), y: y(0) + 16 }, `${100 * share}%`),
    svgElement("text", { x: x(0) - 18, y: y(share) + 4 }, `${100 * share}%`),
  ]);
  const sizes = [...new Set(suites.map(([size]) => size))];
  const points = suites.map(([size, coverage, score]) => {
    const index = sizes.indexOf(size);
    return svgElement("text", { class: `point size-${index}`, x: x(coverage), y: y(score) + 3 }, SIZE_SIGNS[index]);
  });
  return svgElement(
    "svg",
    { viewBox: "0 0 400 330", role: "img", "aria-label": `The score of random suites against their ${name} coverage` },
    gridLines,
    points,
    svgElement("text", { x: x(0.5), y: 325 }, "share of the goals that any test covers"),
    svgElement("text", { transform: `translate(10 ${y(0.5)}) rotate(-90)` }, "share of the killable mutants"),
  );
}

/** Kendall's τ-b for each size of suite. It is also the scatter plot's legend.
 * @type {(result: CriterionResult) => HTMLElement} */
function correlationTable({ correlation }) {
  const rows = correlation.map(({ size, raw, normalized }, index) => {
    const sign = element("span", { class: `size-${index}` }, SIZE_SIGNS[index]);
    const heading = element("th", {}, size ? [sign, ` ${size} tests`] : "pooled");
    const cells = [raw, normalized].map((tau) => element("td", {}, tau?.toFixed(2) ?? "undefined"));
    return element("tr", {}, heading, cells);
  });
  const header = element("tr", {}, ["Suite", "τ-b, raw", "τ-b, normalized"].map((text) => element("th", {}, text)));
  return element("table", { class: "tree" }, element("thead", {}, header), element("tbody", {}, rows));
}

/** @type {(criteria: CriterionResult[], wanted: Route[string]) => Child} */
function correlationPlot(criteria, wanted) {
  const named = (/** @type {Route[string]} */ name) => criteria.find((result) => result.name === name);
  const initial = named(wanted) ?? named("branch") ?? criteria[0];
  const card = element("div", { class: "card padded scatter" }, scatterPlot(initial), correlationTable(initial));
  const choose = (/** @type {string} */ criterion) => {
    const result = named(criterion) ?? initial;
    card.replaceChildren(scatterPlot(result), correlationTable(result));
    updateRoute({ criterion });
  };
  const options = criteria.map(({ name }) => ({ value: name, text: name }));
  return section(
    "Coverage against kills, by suite size",
    remark(
      "Each mark is a random suite. Where the marks of one size rise to the right, coverage says more than size " +
        "does; the pooled figure mostly measures size. “Normalized” counts only the mutants that a suite reaches.",
    ),
    element("div", { class: "tools" }, dropdown("criterion", options, initial.name, choose)),
    card,
  );
}

/** @type {(settings: string[]) => Child} */
function suggestedGate(settings) {
  if (!settings.length) return remark("There is none.");
  return [
    remark("These lines for ctxcov.toml hold today’s figures."),
    element("pre", { class: "card padded" }, settings.join("\n")),
  ];
}

/** Why mutants survived, with and without a gap of each criterion. @type {(analysis: Analysis) => Child} */
function survivorCauses({ criteria, what_to_improve }) {
  const row = (/** @type {string} */ name, /** @type {Child[]} */ cells) =>
    element("tr", {}, element("th", { scope: "row" }, name), cells);
  const titles = ["With a gap: never differ", "unchecked", "With no gap: never differ", "unchecked"];
  const header = element("tr", {}, element("td"), titles.map((title) => element("th", { scope: "col" }, title)));
  const rows = criteria.map(({ name, survivors: { with_gap, without_gap } }) => {
    const numbers = [with_gap, without_gap].flatMap(({ never_differs, unchecked }) => [never_differs, unchecked]);
    return row(name, numbers.map((number) => element("td", {}, String(number))));
  });
  const table = element("table", { class: "grid checks" }, element("thead", {}, header), element("tbody", {}, rows));
  return section(
    "More inputs, or more assertions?",
    remark(what_to_improve ?? "", " Survivors are counted by whether their function has a gap of the criterion."),
    element("div", { class: "card scrolls frame" }, table),
  );
}

/** @type {(route: Route) => Child} */
function analysisView(route) {
  if (!REPORT.analysis || !REPORT.mutation) return null;
  const { basis, criteria, gate } = REPORT.analysis;
  return [
    element("h1", {}, "Which coverage is worth a gate?"),
    remark(basis),
    criteria.length > 0 && adequatePlot(criteria),
    section("The gate that the evidence supports", suggestedGate(gate)),
    criteria.length > 0 && survivorCauses(REPORT.analysis),
    criteria[0]?.suites.length > 0 && correlationPlot(criteria, route.criterion),
    REPORT.mutation.operators.length > 0 && survivalByOperator(REPORT.mutation),
  ];
}
