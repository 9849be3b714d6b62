//! Writes switches, turn counters and real patches into the overlay. `splice/tests.rs` shows what each looks like.

use super::fates::{Fate, Fates, Group};
use super::shortcuts::{self, Shortcuts};
use super::single_line::single_line;
use super::tags::{self, Tag};
use super::wrap::{Layer, Part, Wrap, edits};
use crate::build::overlay::{self, Edit};
use crate::mutants::{Container, Found, Mutant, SwitchSite, Turn, Wrapping};
use crate::source::{DeclarationId, SourceId, Sources};
use ctxcov_protocol::names::{COMPILED_MACRO, MACRO_CRATE, RUNTIME_CRATE, SWITCH_WITHOUT_FRAME};
use ctxcov_runtime::map::entry_bit;
use itertools::Itertools;
use std::collections::HashMap;

use std::ops::Range;

#[cfg(test)]
mod tests;

/// One mutant of a switch.
struct Choice<'a> {
    /// What the switch returns while this mutant is on. It returns 0 for the original.
    value: usize,
    index: usize,
    mutant: &'a Mutant,
}

impl Choice<'_> {
    fn copy(&self, text: String) -> Part {
        Part { text, tag: Some(Tag::Copy(self.index)) }
    }

    fn replacement(&self) -> String {
        single_line(&self.mutant.replacement)
    }

    /// The range `around` of the file's `text`, with the mutant's patch applied, on one line.
    fn patched(&self, text: &str, around: &Range<usize>) -> String {
        single_line(&self.mutant.patched(text, around.clone()))
    }
}

/// Gives the edits that put mutants into a file.
pub struct Splicer<'a> {
    pub sources: &'a Sources,
    pub found: &'a Found,
}

impl Splicer<'_> {
    /// The edits of the build that holds every switch.
    pub fn switched(&self, file: SourceId, fates: &Fates) -> Vec<Edit<Tag>> {
        let shortcuts = shortcuts::in_file(file, self.sources[file].tokens.text.as_str(), fates, self.found);
        let mut wraps = self.switches(file, fates, "switch", &shortcuts);
        for (number, group) in fates.probed_formulas() {
            if self.found.mutants[group.members[0]].file == file {
                wraps.extend(group.wraps(number, self.found, &self.probes(file)));
            }
        }
        for (function, number) in fates.entries.iter().filter(|(function, _)| function.file == file) {
            wraps.extend(self.entry_probes(*function, *number, fates));
        }
        for (initialiser, number) in self.found.initialisers.iter().zip(&fates.initialisers) {
            if initialiser.file == file {
                let before = format!("{{ {} ", self.compiled_report(file, *number));
                wraps.push(Wrap::around(initialiser.bytes.clone(), Layer::Outermost, before, " }"));
            }
        }
        edits(wraps)
    }

    /// The edits that put switches into a coverage build. The macro then tells each switch the contexts of its call.
    pub fn switched_by_context(&self, file: SourceId, fates: &Fates) -> Vec<Edit> {
        let tagged = edits(self.switches(file, fates, SWITCH_WITHOUT_FRAME, &Shortcuts::new()));
        tagged.into_iter().map(|Edit { bytes, text, .. }| Edit { bytes, text, tag: None }).collect()
    }

    /// The switches, which call the runtime's function `probe`, and the counters that stop a mutant that runs away.
    fn switches(&self, file: SourceId, fates: &Fates, probe: &str, shortcuts: &Shortcuts) -> Vec<Wrap> {
        let groups = fates.groups.iter().filter(|group| self.found.mutants[group.members[0]].file == file);
        let groups = groups.filter(|group| fates.has_switch(group)).collect_vec();
        let switches = groups.iter().filter_map(|group| self.switch(group, fates, probe, shortcuts.get(&group.first)));
        let iterators = groups.iter().filter_map(|group| self.original_iterator(&self.found.mutants[group.members[0]]));
        self.turn_counters(file, &[]).into_iter().chain(switches).chain(iterators).collect()
    }

    /// The edits of a build with the real patches of these mutants, which must not overlap.
    pub fn patched(&self, file: SourceId, mutants: &[usize]) -> Vec<Edit<Tag>> {
        let in_file = mutants.iter().filter(|index| self.found.mutants[**index].file == file);
        let patches = in_file.map(|index| {
            let mutant = &self.found.mutants[*index];
            Edit { bytes: mutant.bytes.clone(), text: mutant.replacement.clone(), tag: Some(Tag::Copy(*index)) }
        });
        let patches = patches.collect_vec();
        let mut all = edits(self.turn_counters(file, &patches));
        all.extend(patches);
        all
    }

    /// The path of the runtime's probes, as code in this file writes it.
    fn probes(&self, file: SourceId) -> String {
        format!("{}{RUNTIME_CRATE}::probes", self.sources[file].extern_prefix())
    }

    /// A statement that makes the build report `number` if it is compiled.
    fn compiled_report(&self, file: SourceId, number: u32) -> String {
        format!("{}{MACRO_CRATE}::{COMPILED_MACRO}!({number});", self.sources[file].extern_prefix())
    }

    /// The counters of calls and loop turns, except those in code that one of `patches` replaces.
    fn turn_counters(&self, file: SourceId, patches: &[Edit<Tag>]) -> Vec<Wrap> {
        let count = format!("{}::turn();", self.probes(file));
        // The counter at a function's start also records the call, which tells what an edit can affect.
        let entries = self.sources.declarations_in(file).filter_map(|id| Some((*self.found.entries.get(&id)?, id)));
        let entries: HashMap<_, _> = entries.collect();
        let count_at = |offset: usize| match entries.get(&offset) {
            Some(function) => format!("{}::call({});", self.probes(file), entry_bit(self.sources.body_id(*function))),
            None => count.clone(),
        };
        let is_kept =
            |offset: usize| !patches.iter().any(|patch| patch.bytes.start < offset && offset < patch.bytes.end);
        // A patch of whole lines may start or end anywhere in the syntax.
        let text = self.sources[file].tokens.text.as_str();
        let keeps_its_shape = |body: &Range<usize>| {
            let mut overlapping =
                patches.iter().filter(|patch| patch.bytes.start < body.end && body.start <= patch.bytes.end);
            overlapping.all(|patch| !patch.text.ends_with('\n') && !text[patch.bytes.clone()].ends_with('\n'))
        };
        let wraps = self.found.turns.get(&file).into_iter().flatten().filter_map(|turn| match turn {
            Turn::Block(start) if is_kept(*start) => {
                Some(Wrap::insertion(*start, Layer::Outermost, vec![Part::plain(count_at(*start))]))
            }
            Turn::Closure(body) if is_kept(body.start) && keeps_its_shape(body) => {
                Some(Wrap::around(body.clone(), Layer::Outermost, format!("{{ {count} "), " }"))
            }
            _ => None,
        });
        wraps.collect()
    }

    /// Statements for the start of a function. They report that it was compiled and that a test entered it, and fail
    /// the build if a constant calls it unexpectedly.
    fn entry_probes(&self, function: DeclarationId, number: u32, fates: &Fates) -> Option<Wrap> {
        let entry = *self.found.entries.get(&function)?;
        let probes = self.probes(function.file);
        let is_in_macro = self.sources[function].is_in_macro();
        let report = if is_in_macro { self.compiled_report(function.file, number) } else { String::new() };
        let mut text = format!(" {report} {probes}::switch({number}, 0);");
        // A macro, or an attribute, may make a function `const`.
        if !fates.evaluated.contains(&function) && (is_in_macro || self.sources.may_be_const_fn(function)) {
            text += &format!(" {probes}::forbid_const_evaluation(\"{}\");", tags::evaluated_message(number));
        }
        Some(Wrap::insertion(entry, Layer::Statement, vec![Part::plain(text)]))
    }

    /// The switch of a group, or `None` if none of its mutants is still switched.
    fn switch(&self, group: &Group, fates: &Fates, probe: &str, shortcut: Option<&Range<u32>>) -> Option<Wrap> {
        let switched = (1..).zip(group.members.iter().copied()).filter(|(_, index)| fates.of[*index] == Fate::Switched);
        let choices = switched.map(|(value, index)| Choice { value, index, mutant: &self.found.mutants[index] });
        let choices = choices.collect_vec();
        let first = choices.first()?.mutant;
        let text = self.sources[first.file].tokens.text.as_str();
        let probes = self.probes(first.file);
        let own = format!("{}, {}", group.first, group.members.len());
        let call = match shortcut {
            Some(nested) => format!("{probes}::outer_switch({own}, {}, {})", nested.start, nested.len()),
            None => format!("{probes}::{probe}({own})"),
        };
        Some(match &first.switch_site {
            SwitchSite::Expression { start, end, wrapping } => {
                let last_arm = shortcut.map_or("loop {}".to_owned(), |_| format!("({})", &text[*start..*end]));
                expression_switch(&call, &choices, &last_arm, text, *start..*end, *wrapping)
            }
            SwitchSite::Statement { start, end } => {
                Wrap::around(*start..*end, Layer::Statement, format!(" if {call} == 0 {{ "), " };")
            }
            SwitchSite::Arm { pattern_end } => {
                let guards = choices.iter().map(|choice| choice.copy(format!(" if {call} == 0 ")));
                Wrap::insertion(*pattern_end, Layer::Outermost, guards.collect())
            }
            SwitchSite::Body => body_switch(&call, &choices, self.entry(first)?, |choice| choice.replacement()),
            SwitchSite::IteratorBody { container, .. } => {
                let (before, after) = iterator_conversion(*container, &probes, "replaced");
                let value = |choice: &Choice| format!("{before}{}{after}", choice.replacement());
                body_switch(&call, &choices, self.entry(first)?, value)
            }
            SwitchSite::BodyCopy { start, end } => {
                body_switch(&call, &choices, *start, |choice| self.patched_body(choice, *start..*end))
            }
            SwitchSite::Constant { start, end, type_name, is_comparable: false } => {
                evaluated_copies(&choices, text, *start..*end, type_name)
            }
            SwitchSite::Constant { start, end, type_name, is_comparable: true } => {
                compared_copies(&choices, text, *start..*end, type_name)
            }
            SwitchSite::None | SwitchSite::Unparsable => return None,
        })
    }

    /// Where the statements of the mutant's function start.
    fn entry(&self, mutant: &Mutant) -> Option<usize> {
        self.found.entries.get(&mutant.function?).copied()
    }

    /// For the mutant of an `impl Iterator`'s body, what gives the original body the type of the mutant's value.
    fn original_iterator(&self, mutant: &Mutant) -> Option<Wrap> {
        let SwitchSite::IteratorBody { end, container } = mutant.switch_site else { return None };
        let (before, after) = iterator_conversion(container, &self.probes(mutant.file), "Original");
        Some(Wrap::around(self.entry(mutant)?..end, Layer::Body, format!(" {before}{{"), &format!("}}{after}")))
    }

    /// A block of these statements on one line, with the mutant's patch and with counters in its loops.
    fn patched_body(&self, choice: &Choice, statements: Range<usize>) -> String {
        let file = choice.mutant.file;
        let mut edits = self.patched(file, &[choice.index]);
        // The call is counted before the switch.
        let is_call_counter = |edit: &Edit<Tag>| edit.bytes.start == statements.start && edit.tag.is_none();
        edits.retain(|edit| (statements.start..=statements.end).contains(&edit.bytes.start) && !is_call_counter(edit));
        let text = overlay::edited(self.sources[file].tokens.text.as_str(), statements, edits);
        format!("{{ {} }}", single_line(&text))
    }
}

/// `match call { 0 => (original), 1 => (copy), _ => last_arm }`. The original comes first, so that it decides the type.
fn expression_switch(
    call: &str,
    choices: &[Choice],
    last_arm: &str,
    text: &str,
    bytes: Range<usize>,
    wrapping: Wrapping,
) -> Wrap {
    let (open, close) = match wrapping {
        Wrapping::Nothing => ("", ""),
        Wrapping::Parentheses => ("(", ")"),
        Wrapping::Braces => ("{", "}"),
    };
    let before = vec![Part::plain(format!(" {open}match {call} {{ 0 => ("))];
    let mut after = vec![Part::plain("),")];
    for choice in choices {
        // Without parentheses, an arm that starts with a block would end with that block.
        after.push(choice.copy(format!(" {} => ({}),", choice.value, choice.patched(text, &bytes))));
    }
    after.push(Part::plain(format!(" _ => {last_arm} }}{close}")));
    let layer = if wrapping == Wrapping::Parentheses { Layer::ParenthesisedSwitch } else { Layer::Switch };
    Wrap { bytes, layer, before, after }
}

/// `match call { 1 => return value, _ => {} };` at the offset `entry`.
fn body_switch(call: &str, choices: &[Choice], entry: usize, value_of: impl Fn(&Choice) -> String) -> Wrap {
    let mut parts = vec![Part::plain(format!(" match {call} {{"))];
    for choice in choices {
        parts.push(choice.copy(format!(" {} => return {},", choice.value, value_of(choice))));
    }
    parts.push(Part::plain(" _ => {} };"));
    Wrap::insertion(entry, Layer::Switch, parts)
}

/// The text before and after a value that passes its iterator to this constructor of the runtime's `SwitchedIterator`.
fn iterator_conversion(container: Container, probes: &str, constructor: &str) -> (String, String) {
    let constructor = format!("{probes}::SwitchedIterator::{constructor}");
    match container {
        Container::Nothing => (format!("{constructor}("), ")".to_owned()),
        Container::Option => (format!("{probes}::Option::map("), format!(", {constructor})")),
        Container::Result => (format!("{probes}::Result::map("), format!(", {constructor})")),
    }
}

/// Adds a `const _` for each patched copy of a constant's `value`, so that rustc reports any that does not compile.
fn evaluated_copies(choices: &[Choice], text: &str, value: Range<usize>, type_name: &str) -> Wrap {
    let type_name = single_line(type_name);
    let copy = |choice: &Choice| choice.copy(format!(" const _: {type_name} = {};", choice.patched(text, &value)));
    Wrap::with_items(value.clone(), choices.iter().map(copy))
}

/// As [`evaluated_copies`], but a copy also fails if it differs from the original. See [`tags::changed_bits`].
fn compared_copies(choices: &[Choice], text: &str, value: Range<usize>, type_name: &str) -> Wrap {
    let original = single_line(&text[value.clone()]);
    let comparison = format!(
        " let original: {type_name} = {original}; if patched != original {{ \
         assert!(size_of::<{type_name}>() <= size_of::<usize>()); \
         [()][patched as usize ^ original as usize]; panic!() }} }};"
    );
    let mut items = Vec::new();
    for choice in choices {
        let patched = choice.patched(text, &value);
        items.push(choice.copy(format!(" const _: () = {{ let patched: {type_name} = {patched};")));
        items.push(Part { text: comparison.clone(), tag: Some(Tag::Comparison(choice.index)) });
    }
    Wrap::with_items(value, items)
}
