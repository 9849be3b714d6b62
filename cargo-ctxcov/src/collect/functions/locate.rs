//! Finds a function's record, and each of its sites, in the user's source.

use crate::collect::compiled::Compiled;
use crate::source::{DeclarationId, Location, Position, Tokens};
use ctxcov_protocol::manifest::{self, SiteKind};

/// The declaration that a record is a copy of.
///
/// In `wrap! { fn given() {} }` the macro may take `given` apart and write a `fn` of its own. The user still thinks of
/// `given` as the function, so the declaration in the call is preferred to the one in the macro.
pub fn declaration(record: &manifest::Function, compiled: &Compiled) -> Option<DeclarationId> {
    let places = [&record.name_place, &record.body_place];
    let mut candidates = places.into_iter().filter_map(|place| compiled.function_with_name_or_body_at(place));
    let in_macro_call = candidates.find(|id| !compiled.is_marked(*id));
    in_macro_call.or_else(|| {
        let own_site = record.sites.first()?;
        compiled.declaration_at(recorded_location(own_site, record, compiled)?)
    })
}

/// Where a site starts. `keyword` is the `fn` of the record's declaration.
pub fn site(
    site: &manifest::Site,
    record: &manifest::Function,
    keyword: Location,
    compiled: &Compiled,
) -> Option<Location> {
    match site.kind {
        SiteKind::Function => Some(keyword),
        SiteKind::Statement | SiteKind::Arm | SiteKind::True | SiteKind::False => {
            let location = recorded_location(site, record, compiled)?;
            Some(include_leading_metavariable(location, &compiled.sources[location.file].tokens))
        }
        _ => recorded_location(site, record, compiled),
    }
}

fn recorded_location(site: &manifest::Site, record: &manifest::Function, compiled: &Compiled) -> Option<Location> {
    let overlay = &compiled.woven.overlay;
    let file = overlay.file(record.files.get(site.file)?)?;
    Some(overlay.location(file, Position { line: site.line, column: site.column }))
}

/// Moves the start of a site such as `$kind::Left` from `::` back to `$`. The record points at `::`, because rustc
/// gives the first token the position of the argument in the macro's call.
fn include_leading_metavariable(location: Location, tokens: &Tokens) -> Location {
    let index = tokens.index_at(location.offset);
    let follows_metavariable = index >= 2 && tokens.at(index - 2) == "$" && tokens.word(index - 1).is_some();
    let can_start_a_site = tokens.at(index) == "$" || tokens.word(index).is_some_and(|word| word != "as");
    if follows_metavariable && !can_start_a_site {
        Location { offset: tokens.start(index - 2), ..location }
    } else {
        location
    }
}
