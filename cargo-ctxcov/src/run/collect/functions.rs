//! Functions and their sites. Source that was compiled twice has them once.

use super::{Collector, Expansion, Sighted};
use crate::build::Unit;
use crate::build::weaving::manifest::{self, Record};
use crate::files;
use crate::run::model::{Function, FunctionId, Site, SiteId, SiteKind};
use crate::run::names::{self, Naming};
use crate::source::{self, DeclarationId, Item, Position, Spot, Tokens};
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
        let (mut measured, mut namings) = (Vec::new(), Vec::new());
        for &Sighted { unit, record, is_product } in all {
            let Record::Function { function: record, .. } = record else { continue };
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
            let naming = self.naming(declaration, record);
            let path = self.path(declaration, &naming);
            let function = self.assembler.function(place, || {
                namings.push(naming);
                let owner = record.owner.clone();
                Function {
                    name: String::new(),
                    path,
                    owner,
                    place,
                    pairings: Vec::new(),
                    closures_know_instance: record.closures_know_instance,
                }
            });
            let sites = self.add_sites(record, unit, function, keyword);
            measured.push(Measured { record, declaration, function, sites, is_product });
        }
        for (function, name) in self.assembler.run.functions.iter_mut().zip(names::shortest(&namings)) {
            function.name = name;
        }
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

    fn naming(&self, id: DeclarationId, record: &manifest::Function) -> Naming {
        let (outline, keyword) = (&self.sources[id.file].outline, self.sources.keyword(id));
        let mut module = self.module_at(keyword);
        let around = outline.declarations_at(keyword.offset).skip(1).map(|index| &outline.declarations[index]);
        let functions_around =
            around.skip_while(|outer| !matches!(outer.item, Item::Function(_))).filter_map(|outer| outer.name.known());
        module.extend(functions_around.map(str::to_owned).collect_vec().into_iter().rev());
        let name = &record.name;
        match (&record.owner, &record.implemented_trait) {
            (Some(owner), Some(implemented)) => Naming {
                module,
                plain: format!("{owner}::{name}"),
                qualified: format!("<{owner} as {implemented}>::{name}"),
            },
            (Some(owner), None) => Naming::simple(module, &format!("{owner}::{name}")),
            (None, _) => Naming::simple(module, name),
        }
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
                let dominator = ids.get(site.dominator).copied().flatten();
                let id = self.assembler.site(Site {
                    function,
                    kind,
                    place,
                    deferred: site.deferred,
                    dominator,
                    digest: digest(tokens, head),
                });
                *self.sites[spot.file.0].entry((spot.offset, kind)).or_insert(id)
            }));
        }
        ids.into_iter().flatten().collect()
    }

    fn identify(&self, record: &manifest::Function, site: &manifest::Site, keyword: Spot) -> Option<(Spot, SiteKind)> {
        match SiteKind::parse(&site.kind)? {
            SiteKind::Function => Some((keyword, SiteKind::Function)),
            kind => Some((self.site_spot(record, site)?, kind)),
        }
    }

    fn site_at(&self, spot: Spot, kind: SiteKind) -> Option<SiteId> {
        self.sites[spot.file.0].get(&(spot.offset, kind)).copied()
    }

    /// Any copy's hits count, also one in test code: it runs the same source.
    pub(super) fn add_copy(&mut self, record: &Record) {
        let Record::Function { key, function: record } = record else { return };
        let Some(keyword) = self.declaration_of(record).map(|id| self.sources.keyword(id)) else { return };
        let Some(entry) = self.site_at(keyword, SiteKind::Function).filter(|_| !self.copies.contains_key(key)) else {
            return;
        };
        let mut slots = vec![Vec::new(); record.sites.iter().map(|site| site.slot as usize + 1).max().unwrap_or(0)];
        let found = record.sites.iter().filter_map(|site| {
            let (spot, kind) = self.identify(record, site, keyword)?;
            Some((site, spot, self.site_at(spot, kind)?))
        });
        let found = found.collect_vec();
        found.iter().for_each(|(site, _, id)| slots[site.slot as usize].push(*id));
        let user = record.context.as_ref().map(|context| {
            // A module's context function is called through one whose name ends in its own.
            let name = if context.path.contains("__ctxcov_") {
                context.path.rsplit("__").next().unwrap_or_default()
            } else {
                &context.path
            };
            self.reader_names.insert(context.id, format!("the context function `{name}`"));
            (name.to_owned(), context.values.clone())
        });
        let function = self.assembler.run[entry].function;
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
