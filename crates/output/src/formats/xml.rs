//! Escapes the user's own text for XML.

use quick_xml::escape::partial_escape;

/// The content of an element. Characters that XML 1.0 cannot hold in any form become U+FFFD.
pub(super) fn escape_text(text: &str) -> String {
    let is_forbidden =
        |c: char| matches!(c, ..' ' | '\u{fffe}' | '\u{ffff}') && !matches!(c, '\t' | '\n' | '\r');
    // As references, tabs and line breaks survive in attributes, and keep a message on one line.
    partial_escape(text.replace(is_forbidden, "\u{fffd}"))
        .replace('\t', "&#9;")
        .replace('\n', "&#10;")
}

/// The value of an attribute in double quotes. quick-xml's `escape` would also change apostrophes.
pub fn escape_attribute(text: &str) -> String {
    escape_text(text).replace('"', "&quot;")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_parser_reads_back_all_that_xml_can_hold() {
        let (text, expected) = (
            "<a b='\"'>&]]>\t\r\n鳥\0\x1f\u{ffff}",
            "<a b='\"'>&]]>\t\r\n鳥\u{fffd}\u{fffd}\u{fffd}",
        );
        let xml = format!(r#"<e a="{}">{}</e>"#, escape_attribute(text), escape_text(text));
        let document = roxmltree::Document::parse(&xml).unwrap();
        let element = document.root_element();
        assert_eq!((element.attribute("a"), element.text()), (Some(expected), Some(expected)));
        assert!(!xml.contains(['\r', '\n']));
    }
}
