// The types of the page's scripts, which `tests/browser` checks with tsc. This file is not part of a report.

// What `report/html/summary.rs` writes into data.js. A file, context, grid or test is named by its index in `Report`.

declare const REPORT: Report;

interface Report {
  title: string;
  /** The line under the title. */
  summary: string;
  /** The reasons not to trust the figures. */
  cautions: string[];
  criteria: Criterion[];
  /** The kinds of context that have no goals, and how to give them some. */
  absent: [kind: string, advice: string][];
  gates: Gate[];
  /** "What to test next", the most useful first. */
  suggestions: Suggestion[];
  grids: Grid[];
  explorations: [sentence: string, inputs: string[]][];
  files: SourceFile[];
  contexts: Context[];
  tests: string[];
  notes: Note[];
  mutation: Mutation | null;
  hunt: Hunt | null;
  analysis: Analysis | null;
}

interface Hunt { summary: string; findings: Finding[]; observations: HuntRow[]; untried: HuntRow[] }
interface HuntPlace { file: number; line: number }
interface Finding extends HuntPlace { title: string; parts: [label: string, text: string][] }
interface HuntRow extends HuntPlace { sentence: string; hint: string | null }

interface Figure { covered: number; total: number }
interface Gate { passed: boolean; message: string }
interface Gap { file: number; line: number; context: number | null; sentence: string; code: string }
interface Note { file: string; line: number; partly: boolean; reason: string }
interface SourceFile { path: string; package: string; figures: Record<string, Figure> }

interface Criterion extends Figure {
  name: string;
  /** The part of the name before the dot. A plain criterion has none. */
  group: string | null;
  /** Whether it only counts what was covered, and has no total. */
  is_count: boolean;
  /** Whether the table of files has a column for it. */
  is_tree_column: boolean;
}

interface Suggestion {
  heading: string;
  grid: number | null;
  /** The number of its gaps, of which `gaps` has only the first few. */
  count: number;
  gaps: Gap[];
}

interface Context {
  /** Names the context in a route. */
  key: string;
  kind: string;
  name: string;
  /** Such as "in state `Full`". */
  phrase: string;
}

type PairingCoverage = "covered" | "partly" | "missed" | "overridden" | "impossible" | "skipped";
/** `null` where the context does not apply to the function. */
type GridCell = PairingCoverage | null;
interface GridRow { name: string; file: number; line: number; cells: GridCell[] }
interface Grid { name: string; kind: string; contexts: number[]; rows: GridRow[] }

interface Mutation {
  /** A sentence that gives the score. */
  score: string;
  figure: Figure;
  /** Whether the run is a sample or a shard. */
  is_part: boolean;
  /** Such as "3 killed, 1 survived". */
  statuses: string;
  /** A sentence that counts the survivors by what they need. */
  needs: string | null;
  operators: [name: string, detected: Figure][];
  /** The survivors, other than the equivalent ones. */
  functions: FunctionSurvivors[];
  uncovered: UndetectedMutant[];
  equivalent: UndetectedMutant[];
  /** A sentence that gives the score of `--by-context`. */
  context_score: string | null;
  checks: CheckGrid[];
}

interface FunctionSurvivors {
  name: string;
  /** Whether tests notice no replacement of its body. */
  is_unchecked: boolean;
  /** For each test to write, the survivor that leads. */
  tests: UndetectedMutant[];
}

interface UndetectedMutant {
  id: string;
  file: number;
  line: number;
  change: string;
  /** Its status, or what it needs. */
  status: string;
  advice: string;
  /** The changes of the survivors that the same test would kill. */
  subsumed: string[];
  gaps: string[];
}

interface CheckGrid { title: string; contexts: string[]; rows: CheckRow[] }
interface CheckRow { name: string; file: number; line: number; cells: ([className: string, text: string] | null)[] }

interface Analysis {
  basis: string;
  /** Lines for ctxcov.toml. */
  gate: string[];
  what_to_improve: string | null;
  criteria: CriterionResult[];
}

interface CriterionResult {
  name: string;
  /** In words. */
  verdict: string;
  helps: boolean;
  gain: string;
  adequate: Comparison;
  suites: [size: number, coverage: number, score: number][];
  /** Kendall's τ-b for each size of suite. The size `null` pools them all. */
  correlation: { size: number | null; raw: number | null; normalized: number | null }[];
  survivors: { with_gap: Causes; without_gap: Causes };
}

interface Causes { never_differs: number; unchecked: number; other: number }

/** Scores are shares, from 0 to 1. */
interface Comparison {
  score: number;
  score_range: [low: number, high: number];
  random_score: number;
  stacked_score: number | null;
}

// What `report/html/source.rs` writes into source/N.js. A set of tests is named by its index in `Source.sets`.

interface Source {
  lines: Span[][];
  sites: Site[];
  /** Sets of tests. The first is empty. */
  sets: number[][];
  mutants: Mutant[];
}

/** A run of text in one colour. `kind` is empty, or the end of a `token-` class. */
type Span = [kind: string, text: string];

interface Site {
  line: number;
  column: number;
  /** The text of its mark, such as "true" or "arm". A function or statement has no mark. */
  outcome: string | null;
  /** Whether the mark is shown only when the site is missed. */
  minor: boolean;
  /** What to say when it is missed. */
  miss: string;
  /** The set of tests that ran it in any context. */
  tests: number;
  /** The set of tests that ran it in each context that applies. */
  contexts: Record<number, number>;
  /** The contexts in which it is a gap that no other gap implies. */
  gaps: number[];
}

interface Mutant {
  id: string;
  line: number;
  status: string;
  undetected: boolean;
  change: string;
  diff: [before: string, after: string];
  reason: string | null;
  advice: string;
  /** Its verdict in each context, as a phrase. */
  contexts: [phrase: string, isUndetected: boolean][];
  /** A set of tests, as is `reached_by`. */
  killed_by: number;
  reached_by: number;
  /** The contexts that its function never ran in, as phrases. */
  gaps: string[];
}

// The scripts' own types.

type HtmlTags = HTMLElementTagNameMap;
type Child = Node | string | null | undefined | false | Child[];
type Attributes = Record<string, string | number | null | undefined>;
/** The parameters in the URL's fragment, such as `view`, `file` and `line`. */
type Route = Record<string, string | number | null | undefined>;
/** Goes to the current route with these changes. */
type Navigate = (change: Route) => void;
type GridLinks = (HTMLElement | null)[];

/** An option of a dropdown. */
interface Choice { value: string; text: string; group?: string }
/** The context and the test that the source view is coloured for. Either may be `ANY`. */
interface Filter { context: number; test: number }
interface Line { number: number; sites: Site[]; mutants: Mutant[]; notes: Note[] }
/** Whether a site ran, under the current filter. */
interface SiteResult { site: Site; hasRun: boolean }
/** A package, a folder or, if it has `file`, a file. */
interface TreeNode {
  name: string;
  file: number | null;
  figures: Record<string, Figure>;
  children: Map<string, TreeNode>;
}
