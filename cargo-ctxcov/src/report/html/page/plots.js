// What `analyze` found.
"use strict";

/** @typedef {Analysis["criteria"][0]} Worth */

/** @type {(share: number) => string} */
const shareAsText = (share) => `${(100 * share).toFixed(1)}%`;

/** @type {(criteria: Worth[]) => HTMLElement} */
function adequatePlot(criteria) {
  const lowest = Math.min(...criteria.flatMap(({ adequate }) => [adequate.score_range[0], adequate.random_score, adequate.stacked_score ?? 1]));
  const start = Math.min(0.8, Math.floor(lowest * 5) / 5);
  const at = (/** @type {number} */ share) => (100 * (share - start)) / (1 - start);
  /** @type {(kind: string, share: number | null) => Child} */
  const dot = (kind, share) => share !== null && element("i", { class: `dot ${kind}`, style: `left:${at(share)}%`, title: `${kind}: ${shareAsText(share)}` });
  const row = (/** @type {Worth} */ { name, verdict, gain, adequate }) => {
    const [low, high] = adequate.score_range.map(at);
    const label = `adequate ${shareAsText(adequate.score)}, random ${shareAsText(adequate.random_score)}`;
    const range = element("i", { class: "range", style: `left:${low}%;width:${high - low}%` });
    const dots = [dot("random", adequate.random_score), dot("stacked", adequate.stacked_score), dot("adequate", adequate.score)];
    return element(
      "div",
      { class: "plot-row" },
      element("span", {}, name),
      element("span", { class: "track", role: "img", "aria-label": label }, range, dots),
      element("small", {}, element("b", { class: verdict === "helps" ? "helps" : null }, verdict), " ", prose(gain)),
    );
  };
  const ticks = [0, 1, 2, 3, 4].map((step) => element("small", { style: `left:${25 * step}%` }, `${Math.round(100 * (start + (step * (1 - start)) / 4))}%`));
  const key = [["adequate", "adequate, with the middle 95% of trials"], ["random", "random"], ["stacked", "the plain criterion at that size"]];
  return section(
    "Adequate sets against random ones",
    remark("Each row shows the share of mutants that tests picked to cover a criterion kill, and that as many others do. The further the filled dot lies to the right of the open marks, the more the criterion is worth."),
    legend([], key.map(([kind, meaning]) => element("span", {}, element("i", { class: `dot ${kind}` }), meaning))),
    element("div", { class: "card padded" }, criteria.map(row), element("div", { class: "plot-row" }, element("span"), element("span", { class: "axis" }, ticks))),
  );
}

/** Sizes differ in shape, and not only in colour. */
const SIZE_SIGNS = ["●", "▲", "■", "◆", "✚"];

/** @type {(worth: Worth) => Child} */
function scatter({ name, suites, correlation }) {
  const sizes = [...new Set(suites.map(([size]) => size))];
  const [x, y] = [(/** @type {number} */ share) => 52 + 330 * share, (/** @type {number} */ share) => 290 - 280 * share];
  const ticks = [0, 0.25, 0.5, 0.75, 1].map((share) => [
    shape("path", { class: "rule", d: `M${x(0)} ${y(share)}H${x(1)}M${x(share)} ${y(0)}V${y(1)}` }),
    shape("text", { x: x(share), y: y(0) + 16 }, `${100 * share}%`),
    shape("text", { x: x(0) - 18, y: y(share) + 4 }, `${100 * share}%`),
  ]);
  const points = suites.map(([size, coverage, score]) =>
    shape("text", { class: `point size-${sizes.indexOf(size)}`, x: x(coverage), y: y(score) + 3 }, SIZE_SIGNS[sizes.indexOf(size)]),
  );
  const plot = shape(
    "svg",
    { viewBox: "0 0 400 330", role: "img", "aria-label": `The score of random suites against their ${name} coverage` },
    ticks,
    points,
    shape("text", { x: x(0.5), y: 325 }, "share of the goals that any test covers"),
    shape("text", { transform: `translate(10 ${y(0.5)}) rotate(-90)` }, "share of the killable mutants"),
  );
  const row = (/** @type {Worth["correlation"][0]} */ { size, raw, normalized }, /** @type {number} */ index) =>
    element(
      "tr",
      {},
      element("th", {}, size ? [element("span", { class: `size-${index}` }, SIZE_SIGNS[index]), ` ${size} tests`] : "pooled"),
      [raw, normalized].map((tau) => element("td", {}, tau?.toFixed(2) ?? "undefined")),
    );
  const head = element("tr", {}, ["Suite", "τ-b, raw", "τ-b, normalized"].map((text) => element("th", {}, text)));
  return [plot, element("table", { class: "tree" }, element("thead", {}, head), element("tbody", {}, correlation.map(row)))];
}

/** @type {(criteria: Worth[], chosen: Route[string]) => Child} */
function correlationPlot(criteria, chosen) {
  const card = element("div", { class: "card padded scatter" });
  const show = (/** @type {Route[string]} */ wanted) => {
    const worth = criteria.find(({ name }) => name === wanted) ?? criteria.find(({ name }) => name === "branch") ?? criteria[0];
    card.replaceChildren();
    filled(card, {}, [scatter(worth)]);
    return worth.name;
  };
  const choose = (/** @type {string} */ criterion) => remember({ criterion: show(criterion) });
  return section(
    "Coverage against kills, by suite size",
    remark("Each mark is a random suite. Where the marks of one size rise to the right, coverage says more than size does; the pooled figure mostly measures size. “Normalized” counts only the mutants that a suite reaches."),
    element("div", { class: "tools" }, chooser("Criterion", criteria.map(({ name }) => [name, name]), show(chosen), choose)),
    card,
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
    section(
      "The gate that the evidence supports",
      gate.length ? [remark("These lines for ctxcov.toml hold today’s figures."), element("pre", { class: "card padded" }, gate.join("\n"))] : remark("There is none."),
    ),
    criteria[0]?.suites.length > 0 && correlationPlot(criteria, route.criterion),
    REPORT.mutation.operators.length > 0 && survivalByOperator(REPORT.mutation),
  ];
}
