//! `--cobertura`: lines and branches, by Cobertura's `coverage-04.dtd`.

use super::lines::{self, FileLines};
use super::xml::{self, Xml};
use crate::criteria::{Coverage, Figure};
use itertools::Itertools;
use std::io;

/// `root` is the folder that the paths start from, and `timestamp` is in seconds since 1970.
pub fn write(coverage: &Coverage, root: &str, timestamp: u64) -> anyhow::Result<String> {
    let run = coverage.run;
    let files = lines::by_file(coverage);
    let [lines, branches] = figures(files.iter());
    let counts = [
        ("lines-covered", lines.covered),
        ("lines-valid", lines.total),
        ("branches-covered", branches.covered),
        ("branches-valid", branches.total),
    ];
    let further = [("version", env!("CARGO_PKG_VERSION").to_owned()), ("timestamp", timestamp.to_string())];
    let attributes = rates([lines, branches])
        .into_iter()
        .chain(counts.map(|(name, count)| (name, count.to_string())))
        .chain(further)
        .collect_vec();
    let packages = files
        .iter()
        .into_group_map_by(|file| &run[file.file].package)
        .into_iter()
        .sorted_by_key(|(package, _)| *package);
    let package = |xml: &mut Xml, (name, files): (&String, Vec<&FileLines>)| {
        xml::element(xml, "package", &named(name, figures(files.iter().copied())), |xml| {
            xml::element(xml, "classes", &[], |xml| files.iter().try_for_each(|file| class(xml, coverage, file)))
        })
    };
    xml::document(|xml| {
        xml::element(xml, "coverage", &attributes, |xml| {
            xml::element(xml, "sources", &[], |xml| xml::leaf(xml, "source", &[], root))?;
            xml::element(xml, "packages", &[], |xml| packages.into_iter().try_for_each(|each| package(xml, each)))
        })
    })
}

/// Of lines, and of branches.
fn figures<'a>(files: impl Iterator<Item = &'a FileLines> + Clone) -> [Figure; 2] {
    let lines = files.clone().flat_map(|file| file.lines.values()).map(|count| *count > 0);
    [lines.collect(), files.flat_map(|file| file.branches.values().flatten()).map(|count| *count > Some(0)).collect()]
}

fn rates([lines, branches]: [Figure; 2]) -> [(&'static str, String); 3] {
    // Rounded down. The format has no way to say that there is nothing to cover.
    let rate = |figure: Figure| {
        ((figure.covered * 10_000).checked_div(figure.total).unwrap_or(10_000) as f64 / 10_000.0).to_string()
    };
    [("line-rate", rate(lines)), ("branch-rate", rate(branches)), ("complexity", "0".to_owned())]
}

fn named(name: &str, figures: [Figure; 2]) -> Vec<(&'static str, String)> {
    std::iter::once(("name", name.to_owned())).chain(rates(figures)).collect()
}

fn class(xml: &mut Xml, coverage: &Coverage, file: &FileLines) -> io::Result<()> {
    let (run, path) = (coverage.run, &coverage.run[file.file].path);
    let attributes = [named(path, figures(std::iter::once(file))), vec![("filename", path.clone())]].concat();
    let method = |xml: &mut Xml, function: crate::run::FunctionId| {
        let own = file.within(run[function].place.line..=run[function].place.end_line);
        let attributes =
            [named(&run[function].name, figures(std::iter::once(&own))), vec![("signature", String::new())]].concat();
        xml::element(xml, "method", &attributes, |xml| line_elements(xml, &own))
    };
    xml::element(xml, "class", &attributes, |xml| {
        xml::element(xml, "methods", &[], |xml| {
            file.functions.iter().try_for_each(|(function, _)| method(xml, *function))
        })?;
        line_elements(xml, file)
    })
}

fn line_elements(xml: &mut Xml, file: &FileLines) -> io::Result<()> {
    let line = |xml: &mut Xml, (number, hits): (&u32, &usize)| {
        let branches =
            file.branches.get(number).map(|outcomes| outcomes.iter().map(|count| *count > Some(0)).collect::<Figure>());
        let mut attributes = vec![
            ("number", number.to_string()),
            ("hits", hits.to_string()),
            ("branch", branches.is_some().to_string()),
        ];
        attributes.extend(branches.map(|Figure { covered, total }| {
            ("condition-coverage", format!("{}% ({covered}/{total})", covered * 100 / total))
        }));
        xml::leaf(xml, "line", &attributes, "")
    };
    xml::element(xml, "lines", &[], |xml| file.lines.iter().try_for_each(|each| line(xml, each)))
}
