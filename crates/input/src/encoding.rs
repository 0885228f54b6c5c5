//! Bytes to text, as editors and shells save it.

use std::borrow::Cow;

use crate::SyntaxError;

/// Decodes UTF-8 or UTF-16, with or without a byte order mark.
pub fn decode(bytes: &[u8]) -> Result<Cow<'_, str>, SyntaxError> {
    let text = by_encoding(bytes)?;
    match text.trim_start().strip_prefix("```") {
        Some(rest) => Err(SyntaxError::after(
            &text[..text.len() - rest.len() - 3],
            "the text is in a Markdown code block; remove the lines with ```",
        )),
        None => Ok(text),
    }
}

fn by_encoding(bytes: &[u8]) -> Result<Cow<'_, str>, SyntaxError> {
    match bytes {
        [0xFF, 0xFE, 0, 0, ..] | [0, 0, 0xFE, 0xFF, ..] => {
            Err(SyntaxError::after("", "the text is UTF-32; save it as UTF-8"))
        }
        [0xEF, 0xBB, 0xBF, rest @ ..] => utf8(rest),
        [0xFF, 0xFE, rest @ ..] => utf16(rest, u16::from_le_bytes),
        [0xFE, 0xFF, rest @ ..] => utf16(rest, u16::from_be_bytes),
        // Both syntaxes begin with an ASCII character, and neither allows a zero byte.
        [1..=0x7F, 0, ..] => utf16(bytes, u16::from_le_bytes),
        [0, 1..=0x7F, ..] => utf16(bytes, u16::from_be_bytes),
        _ => utf8(bytes),
    }
}

fn utf8(bytes: &[u8]) -> Result<Cow<'_, str>, SyntaxError> {
    str::from_utf8(bytes).map(Cow::Borrowed).map_err(|error| {
        let (before, after) = bytes.split_at(error.valid_up_to());
        let message = format!("byte 0x{:02X} is not UTF-8; save the text as UTF-8", after[0]);
        SyntaxError::after(&String::from_utf8_lossy(before), message)
    })
}

fn utf16(bytes: &[u8], unit: fn([u8; 2]) -> u16) -> Result<Cow<'_, str>, SyntaxError> {
    const BROKEN: &str = "the text is broken UTF-16; save it as UTF-8";
    let (pairs, odd_byte) = bytes.as_chunks();
    let mut text = String::with_capacity(pairs.len());
    for character in char::decode_utf16(pairs.iter().copied().map(unit)) {
        text.push(character.map_err(|_| SyntaxError::after(&text, BROKEN))?);
    }
    if odd_byte.is_empty() { Ok(Cow::Owned(text)) } else { Err(SyntaxError::after(&text, BROKEN)) }
}
