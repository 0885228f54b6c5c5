//! JSON with comments and trailing commas.
//!
//! The tree is built straight from the library's tokens. Its own parser would hold a second copy of
//! the input, and could not say that a stray number is the tail of a decimal comma.

use jsonc_parser::tokens::Token;
use jsonc_parser::{Scanner, ScannerOptions};

use crate::spelling::DECIMAL_COMMA;
use crate::value::{MAX_DEPTH, quote};
use crate::{SyntaxError, Value};

/// With `allows_nan`, `NaN` and `Infinity` are read as null.
pub(crate) fn parse(text: &str, allows_nan: bool) -> Result<Value, SyntaxError> {
    let options = ScannerOptions {
        allow_single_quoted_strings: false,
        allow_hexadecimal_numbers: false,
        allow_unary_plus_numbers: true,
        allow_bare_decimal_point_numbers: true,
        allow_non_finite_numbers: allows_nan,
        allow_extended_string_escapes: false,
    };
    let mut parser = Parser { text, scanner: Scanner::new(text, &options) };
    let first = parser.token()?;
    let value = parser.value(first, 0)?;
    match parser.token()? {
        None => Ok(value),
        extra => Err(parser.expected("the end of the text", extra)),
    }
}

struct Parser<'a> {
    text: &'a str,
    scanner: Scanner<'a>,
}

impl<'a> Parser<'a> {
    fn token(&mut self) -> Result<Option<Token<'a>>, SyntaxError> {
        loop {
            match self.scanner.scan() {
                Ok(Some(Token::CommentLine(_) | Token::CommentBlock(_))) => {}
                Ok(token) => return Ok(token),
                Err(error) => return Err(self.error_at(error.range().start, error.kind())),
            }
        }
    }

    fn value(&mut self, token: Option<Token<'a>>, depth: usize) -> Result<Value, SyntaxError> {
        match token {
            Some(Token::Null) => Ok(Value::Null),
            Some(Token::Boolean(flag)) => Ok(Value::Bool(flag)),
            Some(Token::Number(word)) if word.ends_with("NaN") || word.ends_with("Infinity") => {
                Ok(Value::Null)
            }
            Some(Token::Number(spelling)) => Ok(Value::Number(spelling.into())),
            Some(Token::String(text)) => Ok(Value::Text(text.into())),
            Some(Token::OpenBrace | Token::OpenBracket) if depth == MAX_DEPTH => {
                Err(self.error(format!("nested more than {MAX_DEPTH} levels deep")))
            }
            Some(Token::OpenBracket) => self
                .items(&Token::CloseBracket, |parser, token| parser.value(token, depth + 1))
                .map(Value::List),
            Some(Token::OpenBrace) => self
                .items(&Token::CloseBrace, |parser, token| parser.member(token, depth + 1))
                .map(Value::Object),
            other => Err(self.expected("a value", other)),
        }
    }

    fn member(
        &mut self,
        token: Option<Token<'a>>,
        depth: usize,
    ) -> Result<(String, Value), SyntaxError> {
        let Some(Token::String(key)) = token else {
            return Err(self.expected("a key in double quotes", token));
        };
        match self.token()? {
            Some(Token::Colon) => {}
            other => return Err(self.expected("a colon", other)),
        }
        let first = self.token()?;
        let value = self.value(first, depth)?;
        let end = self.scanner.token_end();
        if matches!(value, Value::Number(_))
            && matches!(self.text.as_bytes().get(end..), Some([b',', b'0'..=b'9', ..]))
        {
            return Err(self.error(format!("{} {DECIMAL_COMMA}", quote(&key))));
        }
        Ok((key.into(), value))
    }

    /// Reads items with commas between them, up to and including `close`.
    fn items<T>(
        &mut self,
        close: &Token<'a>,
        item: impl Fn(&mut Self, Option<Token<'a>>) -> Result<T, SyntaxError>,
    ) -> Result<Vec<T>, SyntaxError> {
        // Room for the usual four would triple the memory of lists nested one in another.
        let mut items = Vec::with_capacity(1);
        loop {
            swarmtrack_cancel::checkpoint();
            match self.token()? {
                Some(token) if token == *close => break,
                token => items.push(item(self, token)?),
            }
            match self.token()? {
                Some(Token::Comma) => {}
                Some(token) if token == *close => break,
                other => {
                    return Err(self.expected(&format!("a comma or {}", close.as_str()), other));
                }
            }
        }
        items.shrink_to_fit();
        Ok(items)
    }

    fn expected(&self, wanted: &str, found: Option<Token<'a>>) -> SyntaxError {
        match found {
            Some(token) => {
                self.error(format!("expected {wanted}, found {}", quote(token.as_str())))
            }
            None => self.error_at(self.text.len(), format!("expected {wanted}, but the text ends")),
        }
    }

    fn error(&self, message: String) -> SyntaxError {
        self.error_at(self.scanner.token_start(), message)
    }

    fn error_at(&self, offset: usize, message: impl ToString) -> SyntaxError {
        let (before, after) = self.text.split_at(self.text.floor_char_boundary(offset));
        let mut message = message.to_string();
        if after.starts_with(['“', '”', '„', '‘', '’', '\'']) {
            message = "JSON needs straight double quotes (\")".into();
        } else if after.starts_with('#') {
            message = "a comment in JSON starts with //".into();
        } else if ["NaN", "Infinity", "-Infinity"].iter().any(|word| after.starts_with(word)) {
            message = "JSON has no NaN or Infinity; write a number, or null for none".into();
        } else if message == "Unexpected token" && after.starts_with(char::is_alphabetic) {
            message = "in JSON, any word but true, false and null needs double quotes".into();
        } else if let ("Unexpected token", Some(found)) = (&*message, after.chars().next()) {
            message = format!("unexpected character {found:?}");
        } else if let Some(first) = message.get_mut(..1) {
            first.make_ascii_lowercase();
        }
        SyntaxError::after(before, message)
    }
}
