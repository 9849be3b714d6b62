// The view of what `analyze` found, with its plots.
"use strict";

/** @type {(share: number) => string} */
const shareAsPercent = (share) => `${(100 * share).toFixed(1)}%`;

/** What a plot shows, how to read it, and what follows for this crate.
 * @type {(shows: string, reading: string, conclusion: Child) => HTMLElement} */
function plotGuide(shows, reading, conclusion) {
  /** @type {(label: string, text: Child) => Child} */
  const part = (label, text) => [element("dt", {}, label), element("dd", {}, text)];
  return element(
    "dl",
    { class: "facts guide" },
    part("Shows", shows),
    part("To read", reading),
    part("Here", conclusion),
  );
}

/** @type {(criteria: CriterionResult[]) => Child} */
function adequateConclusion(criteria) {
  const helpful = criteria.filter(({ helps }) => helps).map(({ name }) => `\`${name}\``);
  if (!helpful.length) return "No criterion picks better tests than chance does, as far as these tests can show.";
  const others = helpful.length < criteria.length ? " For the others there is no evidence." : "";
  return prose(`Covering ${helpful.join(", ")} gives better tests.${others}`);
}

/** The mean τ-b over the sizes of suite, in words. @type {(result: CriterionResult) => Child} */
function correlationConclusion({ name, correlation }) {
  const taus = correlation.filter(({ size }) => size !== null).flatMap(({ raw }) => raw ?? []);
  if (!taus.length)
    return prose(`All suites of one size have the same \`${name}\` coverage or score, so nothing follows.`);
  const mean = taus.reduce((sum, tau) => sum + tau) / taus.length;
  const strength = mean >= 0.7 ? "much" : mean >= 0.4 ? "something" : "little";
  return prose(
    `Among suites of one size, \`${name}\` coverage says ${strength} about kills (mean τ-b ${mean.toFixed(2)}).`,
  );
}

/** @type {(mutation: Mutation) => HTMLElement} */
function survivalByOperator({ operators }) {
  const rows = operators.map(([name, { covered, total }]) => {
    const undetected = { covered: total - covered, total };
    const figure = element("small", {}, `${undetected.covered} of ${total}, ${percent(undetected)}`);
    return element("div", { class: "plot-row survival" }, element("span", {}, name), bar(undetected), figure);
  });
  const byCount = operators.map(([name, { covered, total }]) => ({ name, undetected: total - covered }));
  const [worst] = byCount.sort((one, other) => other.undetected - one.undetected);
  const conclusion = worst.undetected
    ? prose(
        `Start with \`${worst.name}\`, which has ${count(worst.undetected, "undetected mutant")}. No kind has more.`,
      )
    : "The tests notice every change that was tried.";
  return section(
    "Survival by operator",
    plotGuide(
      "For each kind of change, the share that no test noticed.",
      "A long bar is a kind of mistake that the tests would let through.",
      conclusion,
    ),
    element("div", { class: "card padded" }, rows),
  );
}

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
    "Does covering a criterion give better tests?",
    plotGuide(
      "The share of mutants that are killed by a few tests picked to cover each criterion, and by as many other tests.",
      "The further the filled dot lies to the right of the open marks, the more the criterion is worth.",
      adequateConclusion(criteria),
    ),
    legend(
      [],
      legendEntry("adequate", "picked to cover it, with the middle 95% of trials"),
      legendEntry("random", "picked at random"),
      legendEntry("stacked", "picked to cover the plain criterion"),
    ),
    element(
      "div",
      { class: "card padded" },
      criteria.map((result) => adequateRow(result, start)),
      axis,
    ),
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
  const header = element(
    "tr",
    {},
    ["Suite", "τ-b, raw", "τ-b, normalized"].map((text) => element("th", {}, text)),
  );
  return element("table", { class: "tree" }, element("thead", {}, header), element("tbody", {}, rows));
}

/** @type {(criteria: CriterionResult[], wanted: Route[string]) => Child} */
function correlationPlot(criteria, wanted) {
  const named = (/** @type {Route[string]} */ name) => criteria.find((result) => result.name === name);
  const initial = named(wanted) ?? named("branch") ?? criteria[0];
  const plot = element("div");
  const draw = (/** @type {CriterionResult} */ result) => {
    const guide = plotGuide(
      "Random suites of several sizes: how much each covers, and how many mutants it kills.",
      "Where marks of one shape rise to the right, coverage says more than size does. τ-b is 1 if they always rise, " +
        "and 0 if there is no relation. “Normalized” counts only the mutants that a suite reaches.",
      correlationConclusion(result),
    );
    const card = element("div", { class: "card padded scatter" }, scatterPlot(result), correlationTable(result));
    plot.replaceChildren(guide, card);
  };
  const choose = (/** @type {string} */ criterion) => {
    draw(named(criterion) ?? initial);
    updateRoute({ criterion });
  };
  draw(initial);
  const options = criteria.map(({ name }) => ({ value: name, text: name }));
  return section(
    "Does more coverage mean more kills?",
    element("div", { class: "tools" }, dropdown("criterion", options, initial.name, choose)),
    plot,
  );
}

/** @type {(analysis: Analysis) => HTMLElement} */
function analysisAdvice({ conclusions, gate }) {
  return element(
    "div",
    { class: "card padded advice-card" },
    element(
      "ul",
      {},
      conclusions.map((sentence) => element("li", {}, prose(sentence))),
    ),
    gate.length > 0 && [
      remark("These lines for ctxcov.toml hold today’s figures:"),
      element("pre", {}, gate.join("\n")),
    ],
  );
}

/** Why mutants survived, with and without a gap of each criterion. @type {(analysis: Analysis) => Child} */
function survivorCauses({ criteria, what_to_improve }) {
  const titles = ["Criterion", "Gap: input", "Gap: assertion", "No gap: input", "No gap: assertion"];
  const rows = criteria.map(({ name, survivors: { with_gap, without_gap } }) => {
    const numbers = [with_gap, without_gap].flatMap(({ never_differs, unchecked }) => [never_differs, unchecked]);
    return element(
      "tr",
      {},
      rowHeading(name),
      numbers.map((number) => element("td", {}, String(number))),
    );
  });
  return section(
    "More inputs, or more assertions?",
    plotGuide(
      "The survivors, by what they need, and by whether their function has a gap of each criterion.",
      "Closing a criterion's gaps can help only with the first column. The others need a closer look at the tests.",
      what_to_improve ? [what_to_improve, " ", link({ view: "why" }, "See them.")] : "No survivor could be explained.",
    ),
    scrollingTable(
      "Survivors by cause",
      "values",
      titles.map((title) => columnHeading(title)),
      rows,
    ),
  );
}

/** @type {(route: Route) => Child} */
function analysisView(route) {
  if (!REPORT.analysis || !REPORT.mutation) return null;
  const { basis, criteria } = REPORT.analysis;
  return [
    element("h1", {}, "Which coverage is worth a gate?"),
    analysisAdvice(REPORT.analysis),
    remark(basis),
    criteria.length > 0 && [adequatePlot(criteria), survivorCauses(REPORT.analysis)],
    criteria[0]?.suites.length > 0 && correlationPlot(criteria, route.criterion),
    REPORT.mutation.operators.length > 0 && survivalByOperator(REPORT.mutation),
  ];
}
