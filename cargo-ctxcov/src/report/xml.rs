//! Helpers for writing XML.

use quick_xml::events::{BytesDecl, BytesText, Event};
use quick_xml::{ElementWriter, Writer};
use std::io;

pub type Xml = Writer<Vec<u8>>;

/// An attribute's name and value.
pub type Attribute = (&'static str, String);

/// Makes an indented document. `write_root` writes its root element.
pub fn document(write_root: impl FnOnce(&mut Xml) -> io::Result<()>) -> anyhow::Result<String> {
    let mut xml = Writer::new_with_indent(Vec::new(), b' ', 2);
    xml.write_event(Event::Decl(BytesDecl::new("1.0", Some("UTF-8"), None)))?;
    write_root(&mut xml)?;
    Ok(String::from_utf8(xml.into_inner())? + "\n")
}

/// Replaces with U+FFFD each character that XML 1.0 forbids. Escaping would not make those characters legal.
pub fn replace_forbidden(text: &str) -> String {
    let is_forbidden = |character: char| match character {
        '\t' | '\n' | '\r' => false,
        '\0'..' ' | '\u{fffe}' | '\u{ffff}' => true,
        _ => false,
    };
    text.replace(is_forbidden, "\u{fffd}")
}

/// Writes an element with attributes and children.
pub fn element(
    xml: &mut Xml,
    name: &str,
    attributes: &[Attribute],
    write_children: impl FnOnce(&mut Xml) -> io::Result<()>,
) -> io::Result<()> {
    start(xml, name, attributes).write_inner_content(write_children)?;
    Ok(())
}

/// Writes an element that holds only `text`, which may be empty.
pub fn leaf(xml: &mut Xml, name: &str, attributes: &[Attribute], text: &str) -> io::Result<()> {
    let element = start(xml, name, attributes);
    if text.is_empty() {
        element.write_empty()?;
    } else {
        element.write_text_content(BytesText::new(&replace_forbidden(text)))?;
    }
    Ok(())
}

fn start<'a>(xml: &'a mut Xml, name: &'a str, attributes: &[Attribute]) -> ElementWriter<'a, Vec<u8>> {
    let mut element = xml.create_element(name);
    for (key, value) in attributes {
        element = element.with_attribute((*key, replace_forbidden(value).as_str()));
    }
    element
}
