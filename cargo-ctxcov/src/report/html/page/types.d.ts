// The types of the page's scripts, which `tests/browser` checks with tsc. This file is not part of a report.

// What `report/html/summary.rs` writes into data.js. A file, context, grid or test is named by its index in `Report`.

declare const REPORT: Report;

interface Report {
  title: string;
  /** The line under the title. */
  summary: string;
  /** Whether a diff or an excluded path leaves some code out. */
  is_narrowed: boolean;
  /** The reasons not to trust the figures. */
  cautions: string[];
  criteria: Criterion[];
  failures: Failure[];
  /** Names the kinds of context that have no goals, and how to get some. */
  hint: string | null;
  gates: Gate[];
  /** "What to test next", the most useful first. */
  suggestions: Suggestion[];
  grids: Grid[];
  machines: Machine[];
  decisions: Decision[];
  explorations: [sentence: string, inputs: string[]][];
  files: SourceFile[];
  functions: FunctionEntry[];
  contexts: Context[];
  tests: string[];
  notes: Note[];
  mutation: Mutation | null;
  hunt: Hunt | null;
  analysis: Analysis | null;
}

interface Hunt { summary: string; findings: Finding[]; observations: HuntRow[]; untried: HuntRow[] }
interface Finding extends Place { id: string; title: string; is_accepted: boolean; parts: FindingPart[] }
type FindingPart = [label: string, text: string];
interface HuntRow extends Place { sentence: string; hint: string | null }

interface Place { file: number; line: number }
interface Figure { covered: number; total: number }
interface Failure { test: number; has_timed_out: boolean; output: string }
interface Gate { passed: boolean; message: string; causes: Cause[] }
interface Cause extends Place { sentence: string; mutant: string | null }
interface Gap extends Place { context: number | null; sentence: string; code: string }
interface Note { file: string; line: number; partly: boolean; reason: string }
interface SourceFile { path: string; package: string; figures: Record<string, Figure>; has_source: boolean }

interface FunctionEntry extends Place {
  name: string;
  /** Its type or trait. */
  owner: string | null;
  /** Of its statements or, in a run without coverage, of its mutants. */
  figure: Figure;
  /** The names under which a macro writes it. */
  expansions?: string[];
}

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
  reasons: string;
  nearest_test: number | null;
  grid: number | null;
  /** The key of the transition that it is about. */
  transition: string | null;
  /** The first is the one that the heading names. */
  gaps: Gap[];
}

interface Context {
  /** Names the context in a route. */
  key: string;
  kind: string;
  name: string;
  /** The name, with as much more as makes it unique in the run. */
  label: string;
  /** Such as "in state `Full`". */
  phrase: string;
  place: Place | null;
}

type PairingCoverage = "covered" | "partly" | "missed" | "overridden" | "impossible" | "skipped";
/** `null` where the context does not apply to the function. */
type GridCell = PairingCoverage | null;
interface Grid { name: string; kind: string; owner: string | null; contexts: number[]; rows: GridRow[] }

interface GridRow extends Place {
  name: string;
  cells: GridCell[];
  /** By the column, the line of the implementor's own version of the method. */
  overrides?: Record<number, number>;
}

interface Machine { name: string; type: string; states: string[]; transitions: Transition[] }
type TransitionStatus = "seen" | "missed" | "undeclared";

interface Transition {
  /** Names the transition in a route. */
  key: string;
  from: string;
  to: string;
  status: TransitionStatus;
  declaration: Place | null;
  methods: (Place & { name: string })[];
  tests: number[];
}

interface Decision extends Place {
  function: string;
  operands: Operand[];
  /** `test` is one of those that made it. */
  seen: (Evaluation & { test_count: number; test: number })[];
  /** `operands` are those whose gaps it would help to close. */
  missing: (Evaluation & { operands: number[] })[];
}

/** `covered` is `null` if it has no goal. `rows` are the two of `Decision.seen` that cover it. */
interface Operand { text: string; covered: boolean | null; rows: number[] }
/** A value is `null` if its operand is not evaluated. */
interface Evaluation { values: (boolean | null)[]; outcome: boolean }

interface Mutation {
  /** A sentence that gives the score. */
  score: string;
  figure: Figure;
  /** Whether the run is a sample or a shard. */
  is_part: boolean;
  /** Such as "3 killed, 1 survived". */
  statuses: string;
  /** How many mutants were left out by a sample, a shard, a limit or an attribute. */
  untried: number;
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
  need: "input" | "assertion" | null;
  values: ValueTable[];
  /** The changes of the survivors that the same test would kill. */
  subsumed: string[];
  gaps: string[];
}

interface CheckGrid { title: string; contexts: string[]; rows: CheckRow[] }
interface CheckRow extends Place { name: string; cells: (Check | null)[] }
/** `mutant` is the one that best explains the cell, and `line` is its line. */
interface Check { class: string; text: string; mutant: string; line: number }
type ValueTable = [caption: string, values: { names: string[]; rows: (string | null)[][] }];

interface Analysis {
  basis: string;
  /** The advice, a sentence or two each. */
  conclusions: string[];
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
  /** The plain criterion that it is a goal of. */
  criterion: string | null;
  /** What to say when it is missed. */
  miss: string;
  /** The set of tests that ran it in any context. */
  tests: number;
  /** The set of tests that ran it in each context that applies. */
  contexts: Record<number, number>;
  /** The contexts in which it is a gap that no other gap implies. */
  gaps: number[];
}

type MutantResult = "detected" | "undetected" | "untried" | "unscored";

interface Mutant {
  id: string;
  line: number;
  status: string;
  result: MutantResult;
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
type GridLinks = (HTMLElement | null)[];

/** An option of a dropdown. */
interface Choice { value: string; text: string; group?: string }
/** The context and the test that the source view is coloured for. Either may be `ANY`. */
interface Filter { context: number; test: number }
interface Line { number: number; sites: Site[]; mutants: Mutant[]; notes: Note[]; findings: Finding[] }
/** Whether a site ran, under the current filter. */
interface SiteResult { site: Site; hasRun: boolean }
/** A package, a folder or, if it has `file`, a file. */
interface TreeNode {
  name: string;
  file: number | null;
  figures: Record<string, Figure>;
  children: Map<string, TreeNode>;
}
/** How the table of files is drawn. */
interface TreeTable { columns: string[]; order: string; isOpen: (path: string, depth: number) => boolean }
/** `rank` is that of the best match, and 0 is the best. */
interface SearchResults { rank: number; content: Child }
interface Point { x: number; y: number }
/** A state in a diagram, by its centre. */
interface StateBox extends Point { name: string; width: number }

/** Marks what the route chooses within a page, and gives the element to bring into view. */
type Select = (route: Route) => Element | null;
type View = Child | { content: Child; select: Select };
interface Page { root: HTMLElement; select?: Select }
/** A page as the reader left it. */
interface Visit { page: Page; position: Position }

interface Position {
  scrollY: number;
  /** A line of source, and its distance from the top of the window. */
  anchor: { line: string | null; top: number } | null;
  /** The boxes that scroll by themselves. */
  boxes: { box: Element; left: number; top: number }[];
  focused: Element | null;
}
