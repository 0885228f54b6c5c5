//! Text with `{name}` in it, as topics and templates have it.

#[derive(Debug, PartialEq, Eq)]
pub enum Piece<'a> {
    Text(String),
    Name(&'a str),
}

/// `{{` and `}}` are the braces themselves. No piece is empty text.
pub fn split(mut rest: &str) -> Result<Vec<Piece<'_>>, String> {
    let (mut pieces, mut text) = (Vec::new(), String::new());
    while let Some(at) = rest.find(['{', '}']) {
        text.push_str(&rest[..at]);
        let (brace, after) = rest[at..].split_at(1);
        if let Some(after) = after.strip_prefix(brace) {
            text.push_str(brace);
            rest = after;
            continue;
        }
        let Some((name, after)) = after.split_once('}').filter(|_| brace == "{") else {
            return Err(format!(
                "has a {brace} without its partner; write a placeholder as {{drone}}, and the brace \
                 itself as {brace}{brace}"
            ));
        };
        if !text.is_empty() {
            pieces.push(Piece::Text(std::mem::take(&mut text)));
        }
        pieces.push(Piece::Name(name.trim()));
        rest = after;
    }
    text.push_str(rest);
    if !text.is_empty() {
        pieces.push(Piece::Text(text));
    }
    Ok(pieces)
}
