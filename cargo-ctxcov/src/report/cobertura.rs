//! `--cobertura`: lines and branches, by Cobertura's `coverage-04.dtd`. Each file is a "class".

use super::line_coverage::{self, FileLines, branch_figure, line_figure};
use super::xml::{self, Attribute, Xml};
use crate::criteria::{Coverage, Figure};
use crate::run::{Function, Run};
use std::collections::BTreeMap;
use std::io;

/// `root` is the folder that the paths start from.
pub fn write(coverage: &Coverage, root: &str, unix_seconds: u64) -> anyhow::Result<String> {
    let run = coverage.run;
    let files = line_coverage::by_file(coverage);
    let mut packages = BTreeMap::<_, Vec<_>>::new();
    for file in &files {
        packages.entry(&run[file.file].package).or_default().push(file);
    }

    let totals = Totals::of(&files);
    let mut attributes = totals.rates();
    attributes.extend([
        ("lines-covered", totals.lines.covered.to_string()),
        ("lines-valid", totals.lines.total.to_string()),
        ("branches-covered", totals.branches.covered.to_string()),
        ("branches-valid", totals.branches.total.to_string()),
        ("version", env!("CARGO_PKG_VERSION").to_owned()),
        ("timestamp", unix_seconds.to_string()),
    ]);
    xml::document(|xml| {
        xml::element(xml, "coverage", &attributes, |xml| {
            xml::element(xml, "sources", &[], |xml| xml::leaf(xml, "source", &[], root))?;
            xml::element(xml, "packages", &[], |xml| {
                packages.iter().try_for_each(|(name, files)| write_package(xml, run, name, files))
            })
        })
    })
}

struct Totals {
    lines: Figure,
    branches: Figure,
}

impl Totals {
    fn of<'a>(files: impl IntoIterator<Item = &'a FileLines> + Clone) -> Self {
        let branches = files.clone().into_iter().flat_map(|file| file.branches.values().flatten());
        Self { lines: line_figure(files), branches: branch_figure(branches) }
    }

    /// The attributes that the DTD requires of the root, and of each package, class and method.
    fn rates(&self) -> Vec<Attribute> {
        vec![("line-rate", rate(self.lines)), ("branch-rate", rate(self.branches)), ("complexity", "0".to_owned())]
    }

    fn name_and_rates(&self, name: &str) -> Vec<Attribute> {
        let mut attributes = vec![("name", name.to_owned())];
        attributes.extend(self.rates());
        attributes
    }
}

/// The covered share, rounded down to four places. With no goals it is 1, since the format has no "not applicable".
fn rate(figure: Figure) -> String {
    let ten_thousandths = (figure.covered * 10_000).checked_div(figure.total).unwrap_or(10_000);
    (ten_thousandths as f64 / 10_000.0).to_string()
}

fn write_package(xml: &mut Xml, run: &Run, name: &str, files: &[&FileLines]) -> io::Result<()> {
    let attributes = Totals::of(files.iter().copied()).name_and_rates(name);
    xml::element(xml, "package", &attributes, |xml| {
        xml::element(xml, "classes", &[], |xml| files.iter().try_for_each(|file| write_class(xml, run, file)))
    })
}

fn write_class(xml: &mut Xml, run: &Run, file: &FileLines) -> io::Result<()> {
    let path = &run[file.file].path;
    let mut attributes = Totals::of([file]).name_and_rates(path);
    attributes.push(("filename", path.clone()));
    xml::element(xml, "class", &attributes, |xml| {
        xml::element(xml, "methods", &[], |xml| {
            file.functions.iter().try_for_each(|(function, _)| write_method(xml, &run[*function], file))
        })?;
        write_lines(xml, file)
    })
}

fn write_method(xml: &mut Xml, function: &Function, file: &FileLines) -> io::Result<()> {
    let own_lines = file.within(function.place.line..=function.place.end_line);
    let mut attributes = Totals::of([&own_lines]).name_and_rates(&function.name);
    attributes.push(("signature", String::new()));
    xml::element(xml, "method", &attributes, |xml| write_lines(xml, &own_lines))
}

fn write_lines(xml: &mut Xml, file: &FileLines) -> io::Result<()> {
    xml::element(xml, "lines", &[], |xml| {
        for (number, hits) in &file.lines {
            let branches = file.branches.get(number).map(branch_figure);
            let mut attributes = vec![
                ("number", number.to_string()),
                ("hits", hits.to_string()),
                ("branch", branches.is_some().to_string()),
            ];
            if let Some(Figure { covered, total }) = branches {
                attributes.push(("condition-coverage", format!("{}% ({covered}/{total})", covered * 100 / total)));
            }
            xml::leaf(xml, "line", &attributes, "")?;
        }
        Ok(())
    })
}
