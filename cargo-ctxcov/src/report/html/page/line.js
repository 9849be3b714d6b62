// One line of the source: its marks, and the panel that opens under it.
"use strict";

/** What the source is coloured for. @typedef {{ context: number, test: number }} Lens Each is -1 for any. */
/** @typedef {{ number: number, sites: Site[], mutants: Mutant[], notes: Note[] }} Line */

/** The tests that ran a site, or nothing where the lens's context does not apply.
 * @type {(source: Source, site: Site, lens: Lens) => number[] | undefined} */
function testsAt(source, site, { context, test }) {
  const tests = source.sets[context < 0 ? site.tests : site.contexts[context]];
  return test < 0 ? tests : tests?.filter((each) => each === test);
}

/** The tokens of a line, underlined from the column `missedFrom` on.
 * @type {(tokens: Source["lines"][0], missedFrom: number) => Child} */
function highlighted(tokens, missedFrom) {
  let column = 1;
  return tokens.map(([kind, text]) => {
    const characters = [...text];
    const cut = Math.max(0, missedFrom - column);
    column += characters.length;
    const content = cut >= characters.length ? text : [characters.slice(0, cut).join(""), element("u", {}, characters.slice(cut).join(""))];
    return kind ? element("span", { class: `token-${kind}` }, content) : content;
  });
}

/** @type {(missed: Report["contexts"]) => string} */
function gapSummary(missed) {
  if (missed.every(({ kind }) => kind === "constructor")) return `never given ${missed.length > 1 ? `${missed.length} values` : `the ${missed[0].name}`}`;
  return missed.length > 1 ? `gaps in ${missed.length} contexts` : `gap ${missed[0].phrase.replaceAll("`", "")}`;
}

/** @type {(source: Source, line: Line, lens: Lens, route: Route) => HTMLElement} */
function lineRow(source, { number, sites, mutants, notes }, lens, route) {
  const seen = sites.flatMap((site) => {
    const tests = testsAt(source, site, lens);
    return tests ? [{ site, tests }] : [];
  });
  const missed = seen.filter(({ tests }) => !tests.length);
  /** @type {Standing | null} */
  const standing = !seen.length ? null : !missed.length ? "covered" : missed.length < seen.length ? "partly" : "missed";
  /** @type {(kind: string, text: Child, title?: string) => HTMLElement} */
  const mark = (kind, text, title) => element("span", { class: `mark ${kind}`, title }, text);

  // On a line that never ran, its outcomes say nothing more.
  const outcomes = seen.filter(({ site, tests }) => site.outcome && !(site.minor && tests.length) && standing !== "missed");
  const gaps = lens.context < 0 && lens.test < 0 ? [...new Set(sites.flatMap((site) => site.gaps))] : [];
  const undetected = mutants.filter((mutant) => mutant.undetected).length;
  const marks = [
    outcomes.map(({ site, tests }) => (tests.length ? mark("covered", `✓ ${site.outcome}`) : mark("missed", `✕ ${site.outcome}`, site.miss))),
    gaps.length > 0 && mark("missed", `✕ ${gapSummary(gaps.map((gap) => REPORT.contexts[gap]))}`),
    undetected ? mark("missed", `▲ ${undetected} undetected`) : mutants.length > 0 && mark("plain", `△ ${mutants.length}`, count(mutants.length, "mutant")),
    notes.map(({ partly, reason }) => mark("unmeasured", prose(`${partly ? "partly" : "not"} measured: ${reason}`))),
  ];
  const missedFrom = Math.min(...missed.filter(({ site }) => !site.outcome).map(({ site }) => site.column));
  const indent = source.lines[number - 1].map(([, text]) => text).join("").replaceAll("\t", "    ").search(/\S|$/);
  const hasGap = missed.length > 0 || gaps.length > 0 || undetected > 0;
  const [sign, meaning] = standing ? STANDINGS[standing] : ["", "no goal"];
  return element(
    "div",
    { class: `line ${standing ?? ""} ${hasGap ? "has-gap" : ""}`, "data-line": number },
    element("a", { href: address({ ...route, line: number, mutant: null }), "aria-label": `Line ${number}: ${meaning}` }, String(number)),
    element("i", { "aria-hidden": "true" }, sign),
    element("div", { style: `--indent:${indent}ch` }, element("code", {}, highlighted(source.lines[number - 1], missedFrom)), marks),
  );
}

/** @type {(source: Source, line: Line, lens: Lens, route: Route) => HTMLElement | null} */
function linePanel(source, { sites, mutants }, lens, route) {
  if (!sites.length && !mutants.length) return null;
  /** @type {(title: string, tests: number[]) => Child} */
  const testList = (title, tests) =>
    tests.length > 0 && [
      element("h4", {}, `${title} ${count(tests.length, "test")}`),
      shortList("ul", "chips", tests, 6, (test) => link({ ...route, test: REPORT.tests[test] }, REPORT.tests[test])),
    ];
  const phrase = lens.context < 0 ? "" : ` ${REPORT.contexts[lens.context].phrase}`;
  const inContext = (/** @type {Site} */ site) => testsAt(source, site, { ...lens, test: -1 });
  const misses = new Set(sites.filter((site) => inContext(site)?.length === 0).map(({ miss }) => miss));
  const tests = [...new Set(sites.flatMap((site) => inContext(site) ?? []))];

  const context = (/** @type {number} */ index) => {
    const sets = sites.map((site) => site.contexts[index]).filter((set) => set !== undefined);
    const standing = sets.every(Boolean) ? "covered" : sets.some(Boolean) ? "partly" : "missed";
    const { key, name } = REPORT.contexts[index];
    return element("a", { class: standing, href: address({ ...route, context: key }) }, `${STANDINGS[standing][0]} ${name}`);
  };
  const contexts = [...new Set(sites.flatMap((site) => Object.keys(site.contexts).map(Number)))];

  const mutant = (/** @type {Mutant} */ { id, status, undetected, change, diff, reason, killed_by, reached_by, gaps }) =>
    element(
      "details",
      { class: "mutant", open: (route.mutant ? route.mutant === id : undetected) ? "" : null },
      element("summary", {}, element("span", { class: `mark ${undetected ? "missed" : "plain"}` }, status), " ", prose(change)),
      diff.map((side, index) => side.trim() && element("pre", { class: index ? "after" : "before" }, side.replace(/^/gm, index ? "+ " : "− "))),
      gaps.length > 0 && element("p", { class: "hint" }, prose(`Its function never ran ${gaps.join(", ")}.`)),
      reason && remark(prose(reason)),
      killed_by ? testList("Killed by", source.sets[killed_by]) : testList("Reached by", source.sets[reached_by]),
      remark("To try it: ", element("code", {}, `cargo ctxcov explain ${id} | git apply`)),
    );
  return element(
    "div",
    { class: "panel" },
    [...misses].map((miss) => element("p", { class: "hint" }, prose(`✕ ${miss[0].toUpperCase()}${miss.slice(1)}${phrase}.`))),
    contexts.length > 0 && [element("h4", {}, "Contexts"), shortList("ul", "chips", contexts, 20, context)],
    testList("Run by", tests),
    mutants.length > 0 && [element("h4", {}, count(mutants.length, "mutant")), mutants.map(mutant)],
  );
}
