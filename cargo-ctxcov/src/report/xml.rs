//! What the XML formats share.

use quick_xml::Writer;
use quick_xml::events::{BytesDecl, Event};
use std::io;

pub type Xml = Writer<Vec<u8>>;

pub fn document(write: impl FnOnce(&mut Xml) -> io::Result<()>) -> anyhow::Result<String> {
    let mut xml = Writer::new_with_indent(Vec::new(), b' ', 2);
    xml.write_event(Event::Decl(BytesDecl::new("1.0", Some("UTF-8"), None)))?;
    write(&mut xml)?;
    Ok(String::from_utf8(xml.into_inner())? + "\n")
}

/// XML 1.0 has no way to write these characters, even escaped.
pub fn legal(text: &str) -> String {
    text.replace(
        |character: char| {
            character < ' ' && !"\t\n\r".contains(character) || matches!(character, '\u{fffe}' | '\u{ffff}')
        },
        "\u{fffd}",
    )
}

/// An element with attributes and children.
pub fn element(
    xml: &mut Xml,
    name: &str,
    attributes: &[(&str, String)],
    children: impl FnOnce(&mut Xml) -> io::Result<()>,
) -> io::Result<()> {
    start(xml, name, attributes).write_inner_content(children).map(drop)
}

/// An element with attributes and, if it is not empty, text.
pub fn leaf(xml: &mut Xml, name: &str, attributes: &[(&str, String)], text: &str) -> io::Result<()> {
    let element = start(xml, name, attributes);
    if text.is_empty() {
        element.write_empty()
    } else {
        element.write_text_content(quick_xml::events::BytesText::new(&legal(text)))
    }
    .map(drop)
}

fn start<'a>(xml: &'a mut Xml, name: &'a str, attributes: &[(&str, String)]) -> quick_xml::ElementWriter<'a, Vec<u8>> {
    attributes
        .iter()
        .fold(xml.create_element(name), |element, (key, value)| element.with_attribute((*key, legal(value).as_str())))
}
