//! Functions and their sites. Source that was compiled twice has them once.

use super::names::Naming;
use super::{Collector, Expansion, Sighted};
use crate::build::Unit;
use crate::files;
use crate::run::{Function, FunctionId, Site, SiteId, SiteKind};
use crate::source::{self, DeclarationId, Item, Position, Spot, Tokens};
use ctxcov_protocol::manifest::{self, Record};
use itertools::Itertools;

/// A copy of a function that gave goals.
pub struct Measured<'a> {
    pub record: &'a manifest::Function,
    pub declaration: DeclarationId,
    pub function: FunctionId,
    pub sites: Vec<SiteId>,
    /// False for an exported macro's function that test code expanded: its types are no contexts.
    pub is_product: bool,
}

impl<'a> Collector<'a> {
    pub(super) fn add_functions(&mut self, all: &[Sighted<'a>]) -> Vec<Measured<'a>> {
        let mut measured = Vec::new();
        for &Sighted { unit, record, is_product } in all {
            let Record::Function(record) = record else { continue };
            let Some(declaration) = self.declaration_of(record) else { continue };
            let keyword = self.sources.keyword(declaration);
            // What a macro's caller wrote says whether an expansion is a test's, or skipped.
            let callers = [Some(&record.name_place), record.owner_place.as_ref()]
                .into_iter()
                .flatten()
                .filter_map(|place| self.woven.spot(place))
                .collect_vec();
            let is_in_tests =
                |spot: &Spot| self.sources[spot.file].is_test_code(spot.offset, Some(&unit.report.options));
            let is_product = is_product && !callers.iter().any(is_in_tests);
            let is_skipped = callers.iter().any(|spot| !is_in_tests(spot) && !self.has_goals(*spot, unit));
            self.accounted_for.insert(declaration);
            if !self.has_goals(keyword, unit)
                || is_skipped
                || !(is_product || self.sources.is_in_exported_macro(declaration))
            {
                continue;
            }
            let place = self.place(keyword, self.sources[declaration].bytes.end);
            let path = self.path(declaration, &self.naming(declaration, record));
            let function = self.assembler.function(place, || Function {
                name: String::new(),
                expansions: Vec::new(),
                path,
                owner: None,
                place,
                pairings: Vec::new(),
                closures_know_instance: record.closures_know_instance,
            });
            let sites = self.add_sites(record, unit, function, keyword);
            measured.push(Measured { record, declaration, function, sites, is_product });
        }
        self.name_functions(&measured);
        measured
    }

    /// Where the function is written: in a macro's call if that holds it, and otherwise where its `fn` is.
    fn declaration_of(&self, record: &manifest::Function) -> Option<DeclarationId> {
        let with_landmark =
            [&record.name_place, &record.body_place].map(|place| self.function_with_landmark(self.woven.spot(place)?));
        let in_call = with_landmark.into_iter().flatten().find(|id| !self.woven.plan.directives.contains_key(id));
        in_call.or_else(|| self.declaration_at(self.site_spot(record, record.sites.first()?)?))
    }

    /// The function whose name or body starts there.
    pub(super) fn function_with_landmark(&self, spot: Spot) -> Option<DeclarationId> {
        self.declaration_at(spot).filter(|id| matches!(&self.sources[*id].item, Item::Function(function) if function.landmarks.contains(&spot.offset)))
    }

    fn site_spot(&self, record: &manifest::Function, site: &manifest::Site) -> Option<Spot> {
        let overlay = &self.woven.overlay;
        Some(
            overlay
                .spot(overlay.file(record.files.get(site.file)?)?, Position { line: site.line, column: site.column }),
        )
    }

    /// A macro's function is known by the macro, so that a new call of it changes no id.
    fn path(&self, id: DeclarationId, naming: &Naming) -> String {
        let (file, declaration) = (&self.sources[id.file], &self.sources[id]);
        let Some(definition) = declaration.macro_definition else { return naming.path() };
        let written = declaration.name.known().unwrap_or(file.tokens.at(declaration.keyword + 2));
        format!("{}::{}!::{written}", naming.module.join("::"), file.outline.macro_definitions[definition].name)
    }

    fn add_sites(
        &mut self,
        record: &manifest::Function,
        unit: &Unit,
        function: FunctionId,
        keyword: Spot,
    ) -> Vec<SiteId> {
        let mut ids: Vec<Option<SiteId>> = Vec::new();
        for site in &record.sites {
            let found = self.identify(record, site, keyword).filter(|(spot, _)| self.has_goals(*spot, unit));
            ids.push(found.map(|(spot, kind)| {
                let tokens = &self.sources[spot.file].tokens;
                let head = head(tokens, tokens.index_at(spot.offset), kind);
                let place = match kind {
                    SiteKind::Function => self.assembler.run[function].place,
                    _ => self.place(spot, tokens.end(head.end - 1)),
                };
                let repetition = self.repetition(site, function);
                let dominator = ids.get(site.dominator).copied().flatten();
                let id = self.assembler.site(Site {
                    function,
                    kind,
                    place,
                    deferred: site.deferred,
                    dominator,
                    digest: digest(tokens, head),
                    repetition,
                });
                *self.sites[spot.file.0].entry((spot.offset, kind, repetition)).or_insert(id)
            }));
        }
        ids.into_iter().flatten().collect()
    }

    fn identify(&self, record: &manifest::Function, site: &manifest::Site, keyword: Spot) -> Option<(Spot, SiteKind)> {
        match SiteKind::from(site.kind) {
            SiteKind::Function => Some((keyword, SiteKind::Function)),
            kind @ (SiteKind::Statement | SiteKind::Arm | SiteKind::True | SiteKind::False) => {
                Some((self.with_leading_argument(self.site_spot(record, site)?), kind))
            }
            kind => Some((self.site_spot(record, site)?, kind)),
        }
    }

    /// For `$kind::Left` the macro gives the place of `::`, since `$kind` has that of the call.
    fn with_leading_argument(&self, spot: Spot) -> Spot {
        let tokens = &self.sources[spot.file].tokens;
        let index = tokens.index_at(spot.offset);
        let follows_argument = index >= 2 && tokens.at(index - 2) == "$" && tokens.word(index - 1).is_some();
        let starts_by_itself = tokens.at(index) == "$" || tokens.word(index).is_some_and(|word| word != "as");
        if follows_argument && !starts_by_itself { Spot { offset: tokens.start(index - 2), ..spot } } else { spot }
    }

    /// The macro counts repetitions within one function, and others may use the same arguments.
    fn repetition(&self, site: &manifest::Site, function: FunctionId) -> u32 {
        match site.repetition {
            0 => 0,
            number => files::digest(&format!("{} {number}", self.assembler.run[function].path)) as u32 | 1,
        }
    }

    fn site_at(&self, spot: Spot, kind: SiteKind, repetition: u32) -> Option<SiteId> {
        self.sites[spot.file.0].get(&(spot.offset, kind, repetition)).copied()
    }

    /// Any copy's hits count, also one in test code: it runs the same source.
    pub(super) fn add_copy(&mut self, record: &Record) {
        let Record::Function(record) = record else { return };
        let key = &record.key;
        let Some(keyword) = self.declaration_of(record).map(|id| self.sources.keyword(id)) else { return };
        let Some(entry) = self.site_at(keyword, SiteKind::Function, 0).filter(|_| !self.copies.contains_key(key))
        else {
            return;
        };
        let function = self.assembler.run[entry].function;
        let mut slots = vec![Vec::new(); record.sites.iter().map(|site| site.slot as usize + 1).max().unwrap_or(0)];
        let found = record.sites.iter().filter_map(|site| {
            let (spot, kind) = self.identify(record, site, keyword)?;
            Some((site, spot, self.site_at(spot, kind, self.repetition(site, function))?))
        });
        let found = found.collect_vec();
        found.iter().for_each(|(site, _, id)| slots[site.slot as usize].push(*id));
        let user = record.context.as_ref().map(|context| {
            let name = &context.name;
            self.reader_names.insert(context.id.0, format!("the context function `{name}`"));
            (name.to_owned(), context.values.clone())
        });

        self.copies.insert(*key, Expansion { function, slots, state_type: record.state_type, user });
        record.flows.iter().for_each(|flows| self.add_ends(*key, keyword, flows, &found));
    }
}

/// The tokens that are the site itself, and not the blocks under it.
fn head(tokens: &Tokens, start: usize, kind: SiteKind) -> std::ops::Range<usize> {
    match kind {
        SiteKind::Function | SiteKind::Call | SiteKind::Constructor | SiteKind::LetMatched | SiteKind::LetElse => {
            start..start + 1
        }
        // What a `?` applies to tells it from the others.
        _ if tokens.at(start) == "?" => {
            tokens.before_group(start).saturating_sub(usize::from(tokens.before(start) == ")"))..start + 1
        }
        SiteKind::True | SiteKind::False => {
            let end = source::head_end(tokens, start);
            let operator = tokens
                .siblings(start + 1)
                .take_while(|index| *index < end)
                .find(|index| tokens.spells(*index, "&&") || tokens.spells(*index, "||"));
            start..operator.unwrap_or(end)
        }
        _ => start..source::head_end(tokens, start),
    }
}

/// It leaves out what rustfmt adds and removes, and stops at a closure, whose body may gain or lose its braces.
fn digest(tokens: &Tokens, head: std::ops::Range<usize>) -> u32 {
    const LONGEST: usize = 24;
    let words = head.map(|index| tokens.at(index)).take_while(|word| !["|", "{"].contains(word));
    files::digest(
        &words.filter(|word| ![",", "(", ")", "[", "]"].contains(word)).take(LONGEST).join(" ").replace("\r\n", "\n"),
    ) as u32
}
