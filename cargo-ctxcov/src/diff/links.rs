//! Carries changes through symbolic links. A diff names the real file, but rustc and the reports name the link.

use super::hunks::whole_file;
use crate::criteria::Changes;
use crate::files::without_links;
use camino::Utf8Path;
use itertools::Itertools;

/// For each of `sources` whose path goes through a link, copies the real file's changes to that path.
///
/// If the link itself is new or has a new target, the whole file counts as changed.
pub fn follow_links<'a>(changes: &mut Changes, root: &Utf8Path, sources: impl Iterator<Item = &'a Utf8Path>) {
    let changed_paths = changes.0.keys().map(|path| root.join(path));
    let changed_links = changed_paths.filter(|path| path.is_symlink()).collect_vec();
    for source in sources {
        let Some(path) = pathdiff::diff_utf8_paths(source, root) else { continue };
        if changed_links.iter().any(|link| source.starts_with(link)) {
            changes.0.insert(path.into_string(), whole_file(source));
            continue;
        }
        let Some(real_path) = without_links(root, &path).filter(|real_path| *real_path != path) else { continue };
        if let Some(lines) = changes.0.get(real_path.as_str()) {
            changes.0.insert(path.into_string(), lines.clone());
        }
    }
}
