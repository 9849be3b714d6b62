//! Divides the source into the parts that an edit can be confined to, and takes a digest of each.

use super::locality::{self, Locality, Targets};
use crate::build::scratch::names_cargo;
use crate::files;
use crate::source::{DeclarationId, SourceFile, SourceId, Sources, Tokens};
use itertools::Itertools;
use serde::{Deserialize, Serialize};
use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::ops::Range;

#[derive(Clone, Debug, Hash, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Part {
    /// The body of the function with this [`Sources::body_id`]. It affects the tests that enter it.
    Body(u64),
    /// The test with this path, which starts with its crate's name. It affects only itself.
    Test(String),
    /// All other test code of the crate with this name. It affects that crate's tests.
    TestCode(String),
    /// Signatures, types, constants, macros and all else. It affects every test.
    Rest,
}

#[derive(Clone, Default, Hash, Serialize, Deserialize)]
pub struct Snapshot {
    /// In the order of the parts. A digest leaves out comments and layout, unless code asks for positions.
    pub(super) digests: Vec<(Part, u64)>,
    /// The parts that run cargo or include a source file as text, so that any edit counts as one to them.
    pub(super) always_edited: BTreeSet<Part>,
    /// The test code that names a source file or their folder, and so may read the source as it runs.
    pub(super) readers: BTreeSet<Part>,
    /// The bodies that [`locality::may_break_callers`].
    pub(super) bodies_that_break_callers: BTreeSet<Part>,
    /// A digest of all the text.
    pub(super) text: u64,
    /// A digest of the positions at which the parts start and end.
    pub(super) layout: u64,
}

/// A range of a file's tokens, and the parts that it belongs to. Test code has one for each crate that compiles it.
type Stretch = (Range<usize>, Vec<Part>);

impl Snapshot {
    /// `is_tracked` says whether the build records each call of a function. If not, its body belongs to the rest.
    pub fn of(sources: &Sources, targets: &Targets, is_tracked: impl Fn(DeclarationId) -> bool) -> Self {
        let locality = Locality::new(sources, targets);
        let mut snapshot = Self { text: files::fingerprint(sources.texts()), ..Self::default() };
        let mut digests: BTreeMap<Part, u64> = BTreeMap::new();
        for id in sources.ids() {
            let file = &sources[id];
            let mut by_part: BTreeMap<Part, Vec<Range<usize>>> = BTreeMap::new();
            for (tokens, parts) in stretches(id, sources, &locality, &is_tracked) {
                snapshot.add_readers(file, &tokens, &parts, &locality);
                let ends =
                    [tokens.start, tokens.end - 1].map(|index| file.tokens.text.position(file.tokens.start(index)));
                snapshot.layout = files::fingerprint((snapshot.layout, ends.map(|end| (end.line, end.column))));
                for part in parts {
                    by_part.entry(part).or_default().push(tokens.clone());
                }
            }
            for (part, ranges) in by_part {
                let in_file = digest(&file.tokens, ranges.into_iter().flatten(), locality.observes_positions);
                let all = digests.entry(part).or_default();
                *all = files::fingerprint((*all, &file.path, in_file));
            }
            snapshot.always_edited.extend(includes_source(id, sources).then_some(Part::Rest));
            let breaking = sources.declarations_in(id).filter(|each| locality::may_break_callers(sources, *each));
            snapshot.bodies_that_break_callers.extend(breaking.map(|each| Part::Body(sources.body_id(each))));
        }
        snapshot.digests = digests.into_iter().collect();
        snapshot
    }

    /// Whether any test seems to read the source as it runs.
    pub fn has_readers(&self) -> bool {
        !self.readers.is_empty()
    }

    fn add_readers(&mut self, file: &SourceFile, indices: &Range<usize>, parts: &[Part], locality: &Locality) {
        let tokens = &file.tokens;
        let is_test_code = matches!(parts[0], Part::Test(_) | Part::TestCode(_));
        if indices.clone().any(|index| names_cargo(tokens.at(index))) {
            self.always_edited.extend(if is_test_code { parts.to_vec() } else { vec![Part::Rest] });
        }
        let mut in_tests = indices.clone().filter(|index| is_test_code || tokens.is_doc_comment(*index));
        if in_tests.any(|index| locality.names_source(tokens, index)) {
            self.readers.extend(if is_test_code { parts.to_vec() } else { test_code_of(file) });
        }
    }
}

fn test_code_of(file: &SourceFile) -> Vec<Part> {
    file.routes.iter().map(|route| Part::TestCode(route.module[0].clone())).unique().collect()
}

/// Whether the file has another source file, or itself, in `include_str!` or `include_bytes!`.
fn includes_source(id: SourceId, sources: &Sources) -> bool {
    let file = &sources[id];
    let mut included = file.outline.included_data.iter().map(|(_, path)| file.path.with_file_name(path));
    included.any(|path| sources.find(&path).is_some())
}

/// All of a file's tokens, in order.
fn stretches(
    id: SourceId,
    sources: &Sources,
    locality: &Locality,
    is_tracked: impl Fn(DeclarationId) -> bool,
) -> Vec<Stretch> {
    const REST: usize = 0;
    const TEST_CODE: usize = 1;
    let file = &sources[id];
    let tokens_in = |bytes: Range<usize>| file.tokens.index_at(bytes.start)..file.tokens.index_at(bytes.end);
    let mut owners = vec![vec![Part::Rest], test_code_of(file)];
    // For each token, an index into `owners`.
    let mut owner_of = vec![REST; file.tokens.len()];
    if !locality.is_example(file) {
        file.test_code().for_each(|bytes| owner_of[tokens_in(bytes)].fill(TEST_CODE));
    }
    let in_test_code = owner_of.iter().positions(|owner| *owner == TEST_CODE);
    let uses = in_test_code.filter(|index| locality::may_use_function(&file.tokens, *index));
    let used_names: HashSet<_> = uses.map(|index| file.tokens.at(index)).collect();
    let ends_of_tests: HashSet<_> = file.tests().map(|bytes| bytes.end).collect();
    for function in sources.declarations_in(id).filter(|id| sources.function(*id).is_some()) {
        let declaration = &sources[function];
        let is_outermost = sources.outermost_function_at(sources.keyword(function)) == Some(function);
        let (tokens, parts) = match owner_of[declaration.keyword] {
            REST if is_outermost && is_tracked(function) && locality.is_local_body(function) => {
                (sources.body(function), vec![Part::Body(sources.body_id(function))])
            }
            TEST_CODE
                if ends_of_tests.contains(&declaration.bytes.end) && locality.is_plain_test(function, &used_names) =>
            {
                (tokens_in(declaration.bytes.clone()), test_paths(function, sources).map(Part::Test).collect())
            }
            _ => continue,
        };
        owner_of[tokens].fill(owners.len());
        owners.push(parts);
    }
    let mut start = 0;
    let chunks = owner_of.chunk_by(usize::eq).map(|chunk| {
        start += chunk.len();
        (start - chunk.len()..start, owners[chunk[0]].clone())
    });
    chunks.collect()
}

/// The path of a test in each crate that compiles it.
fn test_paths(test: DeclarationId, sources: &Sources) -> impl Iterator<Item = String> {
    let file = &sources[test.file];
    file.routes.iter().map(move |route| {
        let inline = file.outline.inline_modules_at(sources.keyword(test).offset).map(|module| module.name.as_str());
        let modules = route.module.iter().map(String::as_str).chain(inline);
        modules.chain(sources[test].name.known()).join("::")
    })
}

fn digest(tokens: &Tokens, indices: impl Iterator<Item = usize>, has_positions: bool) -> u64 {
    let mut text = String::new();
    for index in indices {
        text.push_str(tokens.at(index));
        if has_positions {
            let position = tokens.text.position(tokens.start(index));
            text.push_str(&format!("@{}:{}", position.line, position.column));
        }
        // Space matters between the characters of an operator: `a && b` is not `a & &b`.
        let is_joined = tokens.end(index) == tokens.start(index + 1)
            && is_operator(tokens, index)
            && is_operator(tokens, index + 1);
        if !is_joined {
            text.push('\0');
        }
    }
    files::fingerprint(text)
}

fn is_operator(tokens: &Tokens, index: usize) -> bool {
    tokens.spells(index, "")
}
