//! Makes a context of each expansion of a macro that writes a function more than once.

use crate::collect::builder::RunBuilder;
use crate::collect::compiled::Compiled;
use crate::collect::functions::MeasuredCopy;
use crate::collect::names::{self, Naming};
use crate::run::{Context, ContextId, ContextKind, Status};
use crate::source::Location;
use ctxcov_protocol::expansion::Expansion;
use ctxcov_runtime::map::expansion_id;
use itertools::Itertools;
use std::collections::{BTreeMap, HashMap};

/// One expansion of one function, in one unit.
struct ExpandedCopy<'a> {
    copy: &'a MeasuredCopy<'a>,
    /// The id that its probes record.
    id: u64,
    module: &'a str,
    /// Where the macro's call names the type or the function, or else the call itself.
    location: Location,
}

/// What tells one expansion from the others of its macro. All the functions of one impl share it.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
struct Label<'a> {
    macro_path: String,
    module: &'a str,
    owner: Option<&'a str>,
    implemented_trait: Option<&'a str>,
    /// Set if the function's own name varies.
    function: Option<&'a str>,
    /// Counts the earlier expansions that are alike in all the above, as those in two function bodies may be.
    repeat: usize,
}

/// Adds the contexts and their pairings. Returns the contexts by the id that the probes record.
pub fn add(copies: &[&MeasuredCopy], compiled: &Compiled, builder: &mut RunBuilder) -> HashMap<u64, ContextId> {
    let mut by_label: BTreeMap<Label, Vec<ExpandedCopy>> = BTreeMap::new();
    let by_function = expanded_copies(copies, compiled).into_iter().into_group_map_by(|each| each.copy.function);
    for (_, mut expanded) in by_function.into_iter().sorted_by_key(|(function, _)| *function) {
        expanded.sort_by_key(|each| (each.location, each.id));
        if !expanded.iter().map(|each| each.id).all_equal() {
            for (label, each) in labels(&expanded, compiled).into_iter().zip(expanded) {
                by_label.entry(label).or_default().push(each);
            }
        }
    }

    let mut contexts = HashMap::new();
    for (_, of_macro) in &by_label.iter().chunk_by(|(label, _)| &label.macro_path) {
        let of_macro = of_macro.sorted_by_key(|(_, expanded)| expanded[0].location).collect_vec();
        let places = of_macro.iter().map(|(_, expanded)| builder.one_line_place(expanded[0].location)).collect_vec();
        let locations = places.iter().map(|place| builder.assembler.run.location(*place));
        let namings =
            of_macro.iter().zip(locations).map(|((label, _), location)| label.naming(&location)).collect_vec();
        for (((label, expanded), place), name) in of_macro.into_iter().zip(places).zip(names::shortest(&namings)) {
            let context = builder.assembler.context(Context {
                kind: ContextKind::Expansion,
                name,
                path: label.path(),
                owner: label.macro_path.rsplit("::").next().map(str::to_owned),
                place: Some(place),
                ends: None,
            });
            for ExpandedCopy { copy, id, .. } in expanded {
                builder.assembler.pair(copy.function, context, Status::Required, copy.sites.iter().copied());
                contexts.insert(*id, context);
            }
        }
    }
    contexts
}

/// Joins the copies with the calls that rustc has listed for them. Calls that are skipped or in test code are left out.
fn expanded_copies<'a>(copies: &[&'a MeasuredCopy<'a>], compiled: &Compiled) -> Vec<ExpandedCopy<'a>> {
    let mut all = Vec::new();
    // The copies of one unit are next to each other.
    for of_unit in copies.chunk_by(|one, other| std::ptr::eq(one.unit, other.unit)) {
        let unit = of_unit[0].unit;
        let listed = unit.report.expansions.iter().filter_map(|text| Expansion::parse(text));
        let by_function = listed.into_group_map_by(|expansion| expansion.function);
        for copy in of_unit.iter().unique_by(|copy| copy.record.key) {
            for expansion in copy.record.expanded_as.and_then(|id| by_function.get(&id)).into_iter().flatten() {
                let call = compiled.location(&expansion.call);
                if call.is_none_or(|call| compiled.has_goals(call, unit)) {
                    let location =
                        argument_of_call(copy, compiled).or(call).unwrap_or(compiled.sources.keyword(copy.declaration));
                    all.push(ExpandedCopy {
                        copy,
                        id: expansion_id(&expansion.identity()),
                        module: expansion.module,
                        location,
                    });
                }
            }
        }
    }
    all
}

/// Where a copy's name or type is written, if that is outside every macro's definition.
fn argument_of_call(copy: &MeasuredCopy, compiled: &Compiled) -> Option<Location> {
    let own_bytes = &compiled.sources[copy.declaration].bytes;
    let is_argument = |location: &Location| {
        let mut definitions = compiled.sources[location.file].outline.macro_definitions.iter();
        let is_own_text = location.file == copy.declaration.file && own_bytes.contains(&location.offset);
        !is_own_text && !definitions.any(|definition| definition.bytes.contains(&location.offset))
    };
    let places = [&copy.record.name_place].into_iter().chain(&copy.record.owner_place);
    places.filter_map(|place| compiled.location(place)).find(is_argument)
}

/// A label for each expansion of one function. One expansion has the same label in every unit.
fn labels<'a>(expanded: &[ExpandedCopy<'a>], compiled: &Compiled) -> Vec<Label<'a>> {
    let macro_path = macro_path(expanded[0].copy, compiled);
    let name_varies = !expanded.iter().map(|each| &each.copy.record.name).all_equal();
    let mut ids_by_label: BTreeMap<Label, Vec<u64>> = BTreeMap::new();
    let mut labels = Vec::new();
    for ExpandedCopy { copy, id, module, .. } in expanded {
        let record = copy.record;
        let label = Label {
            macro_path: macro_path.clone(),
            module,
            owner: record.owner.as_deref(),
            implemented_trait: record.implemented_trait.as_deref(),
            function: name_varies.then_some(record.name.as_str()),
            repeat: 0,
        };
        let ids = ids_by_label.entry(label.clone()).or_default();
        let repeat = ids.iter().position(|known| known == id).unwrap_or(ids.len());
        if repeat == ids.len() {
            ids.push(*id);
        }
        labels.push(Label { repeat, ..label });
    }
    labels
}

/// Such as `app::number!`: the macro whose definition, or else whose input, holds the function.
fn macro_path(copy: &MeasuredCopy, compiled: &Compiled) -> String {
    let declaration = &compiled.sources[copy.declaration];
    let outline = &compiled.sources[copy.declaration.file].outline;
    let defining = declaration.macro_definition.map(|index| &outline.macro_definitions[index].name);
    let called = declaration.macro_calls.last().map(|index| &outline.macro_calls[*index].name);
    let module = compiled.module_at(compiled.sources.keyword(copy.declaration)).join("::");
    format!("{module}::{}!", defining.or(called).map_or("", String::as_str))
}

impl Label<'_> {
    /// An expansion is named for its type or, if it has none, for its place.
    fn naming(&self, location: &str) -> Naming {
        let module = self.module.split("::").map(str::to_owned).collect_vec();
        let Some(owner) = self.owner else {
            let name = self.function.or(module.last().map(String::as_str)).unwrap_or_default();
            return Naming::simple(module.clone(), &format!("{name} at {location}"));
        };
        let function = self.function.map(|name| format!("::{name}")).unwrap_or_default();
        let place = if self.repeat > 0 { format!(" at {location}") } else { String::new() };
        let qualified = match self.implemented_trait {
            Some(implemented) if self.function.is_some() => format!("<{owner} as {implemented}>{function}{place}"),
            Some(implemented) => format!("{owner} as {implemented}{place}"),
            None => format!("{owner}{function}{place}"),
        };
        Naming { module, plain: format!("{owner}{function}{place}"), qualified }
    }

    /// The ids of goals are made from this, so it holds no line number.
    fn path(&self) -> String {
        let Self { macro_path, module, owner, implemented_trait, function, repeat } = self;
        let parts = [owner, implemented_trait, function].map(|part| part.unwrap_or_default());
        format!("{macro_path} in {module}: {} {repeat}", parts.join(", "))
    }
}
