//! Writes switches, turn counters and real patches into the overlay.

use super::{Fate, Fates};
use crate::build::overlay::Edit;
use crate::mutants::{Carrier, Found, Mutant, Turn, Wrapping};
use crate::source::{SourceId, Sources, Tokens};
use itertools::Itertools;
use std::cmp::Reverse;
use std::ops::Range;

/// Starts the compiler's complaint when it runs a function that it was taken never to run.
const EVALUATED: &str = "ctxcov-evaluated-";

/// The numbers of the entries that some of the compiler's messages complain of.
pub fn evaluated_entries(messages: &str) -> impl Iterator<Item = u32> {
    let lines = messages.lines().filter(|line| !line.contains("forbid_const_evaluation"));
    lines.filter_map(|line| {
        line.split_once(EVALUATED)?.1.split(|digit: char| !digit.is_ascii_digit()).next()?.parse().ok()
    })
}

/// What a piece of inserted text is for. An error in it is judged by this.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Tag {
    /// The patched copy for the mutant with this index.
    Copy(usize),
    /// The check that fails if that mutant changes a constant's value.
    Comparison(usize),
}

/// Text to put before and after some bytes.
struct Wrap {
    bytes: Range<usize>,
    /// Of wraps around the same bytes, the lowest is outermost.
    layer: u8,
    before: Vec<(String, Option<Tag>)>,
    after: Vec<(String, Option<Tag>)>,
}

impl Wrap {
    fn new(bytes: Range<usize>, layer: u8, before: String, after: &str) -> Self {
        Self { bytes, layer, before: vec![(before, None)], after: vec![(after.to_owned(), None)] }
    }

    /// Statements at the start of a block, ahead of any wrap that starts there.
    fn prologue(offset: usize, layer: u8, before: Vec<(String, Option<Tag>)>) -> Self {
        Self { bytes: offset..usize::MAX, layer, before, after: Vec::new() }
    }
}

pub struct Splicer<'a> {
    pub sources: &'a Sources,
    pub found: &'a Found,
}

impl Splicer<'_> {
    /// The edits of the build that holds every switch.
    pub fn switched(&self, file: SourceId, fates: &Fates) -> Vec<Edit<Tag>> {
        let mut wraps = self.turns(file, &[]);
        let groups = fates.groups.iter().filter(|group| self.found.mutants[group.members[0]].file == file);
        for group in groups {
            let arms = (1..)
                .zip(group.members.iter().copied())
                .filter(|(_, index)| fates.of[*index] == Fate::Switched)
                .collect_vec();
            let switch = format!(
                "{}__ctxcov_runtime::probes::switch({}, {})",
                self.sources[file].extern_prefix(),
                group.first,
                group.members.len()
            );
            wraps.extend((!arms.is_empty()).then(|| self.switch(&switch, &arms)).flatten());
        }
        // These say that a function was compiled, and that a test entered it.
        for (function, number) in fates.entries.iter().filter(|(function, _)| function.file == file) {
            let (root, declaration) = (self.sources[file].extern_prefix(), &self.sources[*function]);
            let in_macro = declaration.is_in_macro();
            let witness = if in_macro { format!("{root}__ctxcov::compiled!({number});") } else { String::new() };
            let probes = format!("{root}__ctxcov_runtime::probes");
            let mut text = format!(" {witness} {probes}::switch({number}, 0);");
            // A macro, or an attribute, may make a function `const`.
            if !fates.evaluated.contains(function) && (in_macro || self.sources.may_be_const_fn(*function)) {
                text += &format!(" {probes}::forbid_const_evaluation(\"{EVALUATED}{number}\");");
            }
            wraps.extend(self.found.entries.get(function).map(|entry| Wrap::prologue(*entry, 1, vec![(text, None)])));
        }
        for ((_, bytes), number) in
            self.found.initialisers.iter().zip(&fates.initialisers).filter(|((own, _), _)| *own == file)
        {
            let witness = format!("{{ {}__ctxcov::compiled!({number}); ", self.sources[file].extern_prefix());
            wraps.push(Wrap::new(bytes.clone(), 0, witness, " }"));
        }
        edits(wraps)
    }

    /// The edits of a build with the real patches of these mutants, which must not overlap.
    pub fn patched(&self, file: SourceId, mutants: &[usize]) -> Vec<Edit<Tag>> {
        let own = mutants
            .iter()
            .map(|index| (*index, &self.found.mutants[*index]))
            .filter(|(_, mutant)| mutant.file == file)
            .collect_vec();
        let mut all = edits(self.turns(file, &own.iter().map(|(_, mutant)| mutant.bytes.clone()).collect_vec()));
        all.extend(own.into_iter().map(|(index, mutant)| Edit {
            bytes: mutant.bytes.clone(),
            text: mutant.replacement.clone(),
            tag: Some(Tag::Copy(index)),
        }));
        all
    }

    fn turns(&self, file: SourceId, replaced: &[Range<usize>]) -> Vec<Wrap> {
        let count = format!("{}__ctxcov_runtime::probes::turn();", self.sources[file].extern_prefix());
        let is_kept = |offset: usize| !replaced.iter().any(|bytes| bytes.start < offset && offset < bytes.end);
        let wraps = self.found.turns.get(&file).into_iter().flatten().filter_map(|turn| match turn {
            Turn::Block(offset) => is_kept(*offset).then(|| Wrap::prologue(*offset, 0, vec![(count.clone(), None)])),
            Turn::Closure(body) => {
                is_kept(body.start).then(|| Wrap::new(body.clone(), 0, format!("{{ {count} "), " }"))
            }
        });
        wraps.collect()
    }

    /// `arms` pairs each value of the switch with a mutant. The original comes first, so that it decides the type.
    fn switch(&self, switch: &str, arms: &[(usize, usize)]) -> Option<Wrap> {
        let first = &self.found.mutants[arms[0].1];
        let text = self.sources[first.file].tokens.text.as_str();
        let each = |write: &dyn Fn(usize, &Mutant) -> String| {
            arms.iter()
                .map(|(value, index)| (write(*value, &self.found.mutants[*index]), Some(Tag::Copy(*index))))
                .collect_vec()
        };
        let plain = |text: String| vec![(text, None)];
        Some(match &first.carrier {
            Carrier::Expression { start, end, wrapping } => {
                let [open, close] = match wrapping {
                    Wrapping::Nothing => ["", ""],
                    Wrapping::Parentheses => ["(", ")"],
                    Wrapping::Braces => ["{", "}"],
                };
                // Without parentheses, an arm that starts with a block would end with it.
                let copies = each(&|value, mutant| {
                    format!(" {value} => ({}),", on_one_line(&mutant.patched(text, *start..*end)))
                });
                let after = [plain("),".to_owned()), copies, plain(format!(" _ => loop {{}} }}{close}"))].concat();
                Wrap {
                    bytes: *start..*end,
                    layer: 2 + u8::from(*wrapping == Wrapping::Parentheses),
                    before: plain(format!(" {open}match {switch} {{ 0 => (")),
                    after,
                }
            }
            Carrier::Statement { start, end } => Wrap::new(*start..*end, 1, format!(" if {switch} == 0 {{ "), " };"),
            Carrier::Arm { pattern_end } => {
                Wrap::prologue(*pattern_end, 0, each(&|_, _| format!(" if {switch} == 0 ")))
            }
            Carrier::Body => {
                let returns =
                    each(&|value, mutant| format!(" {value} => return {},", on_one_line(&mutant.replacement)));
                let entry = self.found.entries.get(&first.function?)?;
                Wrap::prologue(
                    *entry,
                    2,
                    [plain(format!(" match {switch} {{")), returns, plain(" _ => {} };".to_owned())].concat(),
                )
            }
            Carrier::Constant { start, end, type_name, is_comparable: false } => {
                let copies = each(&|_, mutant| {
                    format!(
                        " const _: {} = {};",
                        on_one_line(type_name),
                        on_one_line(&mutant.patched(text, *start..*end))
                    )
                });
                Wrap {
                    bytes: *start..*end,
                    layer: 0,
                    before: [plain("{".to_owned()), copies].concat(),
                    after: plain("}".to_owned()),
                }
            }
            Carrier::Constant { start, end, type_name, is_comparable: true } => {
                let original = on_one_line(&text[*start..*end]);
                let checks = arms.iter().flat_map(|(_, index)| {
                    let patched = on_one_line(&self.found.mutants[*index].patched(text, *start..*end));
                    let comparison =
                        format!(
                        " let original: {type_name} = {original}; if patched != original {{ \
                         assert!(size_of::<{type_name}>() <= size_of::<usize>()); [()][patched as usize ^ original as usize]; panic!() }} }};"
                    );
                    [
                        (format!(" const _: () = {{ let patched: {type_name} = {patched};"), Some(Tag::Copy(*index))),
                        (comparison, Some(Tag::Comparison(*index))),
                    ]
                });
                Wrap {
                    bytes: *start..*end,
                    layer: 0,
                    before: plain("{".to_owned()).into_iter().chain(checks).collect(),
                    after: plain("}".to_owned()),
                }
            }
            Carrier::None | Carrier::Unparsable => return None,
        })
    }
}

/// Insertions in the order that nests the wraps.
fn edits(mut wraps: Vec<Wrap>) -> Vec<Edit<Tag>> {
    wraps.sort_by_key(|wrap| (wrap.bytes.start, Reverse(wrap.bytes.end), wrap.layer));
    let insertions = |offset: usize, parts: &[(String, Option<Tag>)]| {
        parts.iter().map(|(text, tag)| Edit { bytes: offset..offset, text: text.clone(), tag: *tag }).collect_vec()
    };
    // The overlay keeps this order among edits at one offset: what ends there closes before anything opens.
    let closing = wraps.iter().rev().flat_map(|wrap| insertions(wrap.bytes.end, &wrap.after));
    closing.chain(wraps.iter().flat_map(|wrap| insertions(wrap.bytes.start, &wrap.before))).collect()
}

/// Code without comments or line ends, so that a copy of it moves no line of the file.
fn on_one_line(code: &str) -> String {
    let Some(tokens) = code.contains(['\n', '/']).then(|| Tokens::lex(code).ok()).flatten() else {
        return code.to_owned();
    };
    let mut line = String::new();
    for index in
        (0..tokens.len()).filter(|index| !["//", "/*"].iter().any(|start| tokens.at(*index).starts_with(start)))
    {
        line.extend((index > 0 && tokens.end(index - 1) < tokens.start(index)).then_some(' '));
        let token = tokens.at(index);
        match token.contains('\n').then(|| syn::parse_str(&token.replace("\r\n", "\n"))) {
            Some(Ok(syn::Lit::Str(string))) => line += &format!("{:?}", string.value()),
            Some(Ok(syn::Lit::ByteStr(bytes))) => line += &format!("b\"{}\"", bytes.value().escape_ascii()),
            _ => line += token,
        }
    }
    line
}
