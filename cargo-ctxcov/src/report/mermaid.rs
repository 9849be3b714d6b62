//! Draws a state machine as a Mermaid diagram, which GitHub and GitLab show in Markdown.

use super::machines::Machine;
use crate::criteria::Permission;
use crate::run::Run;
use itertools::Itertools;

/// Mermaid refuses a diagram with more than 500 edges, and one with this many is already hard to read.
pub const MAX_EDGES: usize = 150;
const MAX_METHODS_ON_AN_EDGE: usize = 3;

/// The text between the fences. A seen transition is a solid arrow, a missed one dotted, and an undeclared one thick.
pub fn diagram(run: &Run, machine: &Machine) -> String {
    let mut edges = Vec::new();
    for seen in &machine.seen {
        let methods = seen.method_names(run);
        let more = if methods.len() > MAX_METHODS_ON_AN_EDGE { ", …" } else { "" };
        let methods = format!("{}{more}", methods.iter().take(MAX_METHODS_ON_AN_EDGE).join(", "));
        edges.push(match seen.permission {
            Permission::Forbidden => (seen.ends, "==>", format!("undeclared: {methods}")),
            Permission::Declared | Permission::Unspecified => (seen.ends, "-->", methods),
        });
    }
    edges.extend(machine.missed.iter().map(|ends| (*ends, "-.->", "never".to_owned())));

    let states = edges.iter().flat_map(|(ends, ..)| ends.order.into_iter().zip([&ends.from, &ends.to]));
    let mut text = "flowchart TD\n".to_owned();
    for (number, name) in states.sorted().dedup() {
        text += &format!("    s{number}([\"{}\"])\n", escape(name));
    }
    for (ends, arrow, label) in &edges {
        let [from, to] = ends.order;
        text += &format!("    s{from} {arrow}|\"{}\"| s{to}\n", escape(label));
    }
    text
}

/// Writes each character that Mermaid, Markdown or HTML could act on as an entity, such as `#34;`.
fn escape(text: &str) -> String {
    let is_plain = |character: char| character.is_alphanumeric() || " _,:()…".contains(character);
    let escaped =
        text.chars().map(|each| if is_plain(each) { each.to_string() } else { format!("#{};", u32::from(each)) });
    escaped.collect()
}
