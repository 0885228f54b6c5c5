//! XML as a tree of local names. No entity is expanded but XML's own five and character codes, so
//! the tree is never larger than its text, and nothing outside the file is read.

use encoding_rs::Encoding;
use quick_xml::Reader;
use quick_xml::escape::resolve_predefined_entity;
use quick_xml::events::{BytesStart, Event};
use swarmtrack_input::spells;

/// It bounds every recursion over the tree.
const MAX_DEPTH: usize = 64;

const READ_ATTRIBUTES: [&str; 3] = ["lat", "lon", "name"];

#[derive(Debug, Default)]
pub struct Element {
    pub name: String,
    /// Where it opens, from 1.
    pub line: usize,
    pub text: String,
    pub children: Vec<Element>,
    attributes: Vec<(String, String)>,
}

impl Element {
    fn open(tag: &BytesStart, line: usize) -> Result<Self, String> {
        let mut attributes: Vec<(String, String)> = Vec::new();
        for attribute in tag.attributes().with_checks(false) {
            let attribute = attribute.map_err(|error| error.to_string())?;
            let key = attribute.key.as_ref();
            // The library's own check of all attributes takes time in the square of their number.
            let is_read = READ_ATTRIBUTES.iter().any(|name| spells(key, name));
            if is_read && attributes.iter().any(|(earlier, _)| key.eq_ignore_ascii_case(earlier)) {
                return Err(format!("{key} is a duplicate attribute; keep one"));
            } else if is_read {
                attributes.push((key.into(), attribute.value.into()));
            }
        }
        Ok(Self { name: tag.local_name().as_ref().into(), line, attributes, ..Self::default() })
    }

    /// In any letter case.
    pub fn is_any(&self, names: &[&str]) -> bool {
        names.iter().any(|name| self.name.eq_ignore_ascii_case(name))
    }

    /// One of [`READ_ATTRIBUTES`] as it is written, with no entity replaced.
    pub fn attribute(&self, name: &str) -> Option<&str> {
        self.attributes.iter().find(|(key, _)| spells(key, name)).map(|(_, value)| &**value)
    }

    pub fn all<'e>(&'e self, name: &'e str) -> impl Iterator<Item = &'e Self> {
        self.children.iter().filter(move |child| child.is_any(&[name]))
    }

    /// The text of the first child of this name, unless it is blank.
    pub fn text_of<'e>(&'e self, name: &'e str) -> Option<&'e str> {
        Some(self.all(name).next()?.text.trim()).filter(|text| !text.is_empty())
    }

    /// The text of the first element of this name, however deep, unless it is blank.
    pub fn text_within(&self, name: &str) -> Option<&str> {
        Some(self.find(&[name]).first()?.text.trim()).filter(|text| !text.is_empty())
    }

    /// The outermost elements with one of these names, from this one down.
    pub fn find(&self, names: &[&str]) -> Vec<&Self> {
        if self.is_any(names) {
            return vec![self];
        }
        self.children.iter().flat_map(|child| child.find(names)).collect()
    }
}

/// The encoding that a document declares, if it declares one that is known.
pub fn declared_encoding(bytes: &[u8]) -> Option<&'static Encoding> {
    let Event::Decl(declaration) =
        Reader::from_reader(bytes.trim_ascii_start()).read_event().ok()?
    else {
        return None;
    };
    Encoding::for_label(declaration.encoding()?.ok()?.as_bytes())
}

pub fn parse(text: &str) -> Result<Element, String> {
    let mut reader = Reader::from_str(text);
    reader.config_mut().expand_empty_elements = true;
    read_root(&mut reader, text).map_err(|why| {
        let before = text.bytes().take(reader.buffer_position() as usize);
        format!(
            "is broken XML at line {}: {why:.200}",
            before.filter(|byte| *byte == b'\n').count() + 1
        )
    })
}

fn read_root(reader: &mut Reader<&[u8]>, text: &str) -> Result<Element, String> {
    let mut open: Vec<Element> = Vec::new();
    let (mut line, mut counted) = (1, 0);
    loop {
        let position = (reader.buffer_position() as usize).clamp(counted, text.len());
        line += text.as_bytes()[counted..position].iter().filter(|byte| **byte == b'\n').count();
        counted = position;
        let event = reader
            .read_event()
            .map_err(|error| error.to_string().replace(char::is_control, " "))?;
        match (event, open.last_mut()) {
            (Event::Start(tag), _) => open.push(Element::open(&tag, line)?),
            (Event::Text(text), Some(element)) => element.text.push_str(&text),
            (Event::CData(text), Some(element)) => element.text.push_str(&text),
            (Event::GeneralRef(name), Some(element)) => {
                match (name.resolve_char_ref(), resolve_predefined_entity(&name)) {
                    (Ok(Some(character)), _) => element.text.push(character),
                    (_, Some(text)) => element.text.push_str(text),
                    _ => element.text.extend(["&", &name, ";"]),
                }
            }
            (Event::End(_), _) => {
                let closed = open.pop().unwrap_or_default();
                let Some(parent) = open.last_mut() else { return Ok(closed) };
                parent.children.push(closed);
            }
            (Event::Eof, _) => return Err("the text ends too soon".into()),
            _ => {}
        }
        if open.len() > MAX_DEPTH {
            return Err(format!("nested more than {MAX_DEPTH} levels deep"));
        }
    }
}
