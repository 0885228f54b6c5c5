use std::path::Path;

use input::Syntax;

use super::*;

#[track_caller]
fn syntax_error(text: impl AsRef<[u8]>) -> input::SyntaxError {
    match read(text) {
        Err(Error::Syntax(error)) => error,
        other => panic!("expected a syntax error, got {other:?}"),
    }
}

#[test]
fn a_syntax_error_gives_its_line_column_and_cause() {
    let cases: &[(&[u8], _, _)] = &[
        (b" \n", (1, 1), "empty"),
        (b"# nothing", (1, 1), "only comments"),
        (b"{\"lat\": 1\n \"lon\": 2}", (2, 2), "expected a comma or }"),
        (b"{\"lat\": 1,\r\n  \"lon\": 103,82}", (2, 10), "decimal comma"),
        (b"{\"lat\": 1", (1, 10), "the text ends"),
        (b"{\"lat\": 1} {}", (1, 12), "the end of the text"),
        (b"{\"index\": grid}", (1, 11), "double quotes"),
        ("{\"é\": “x”}".as_bytes(), (1, 7), "straight double quotes"),
        (b"{\"lat\": NaN}", (1, 9), "no NaN"),
        (b"\n```yaml\nlat: 1\n```", (2, 1), "Markdown"),
        (b"lat: 1\nname: caf\xe9", (2, 10), "UTF-8"),
        (b"lat: 1\nlon: 2\n\0seed: 3", (3, 1), "zero byte"),
        (b"lat: 1\n---\nlon: 2", (3, 1), "second YAML document"),
        (b"lat: 1\nlon: 2: 3", (2, 7), "not allowed"),
        ("lon: 2\nlat:\u{a0}1\nseed: 3".as_bytes(), (2, 1), "line 2 has a no-break space"),
        (b"lat: !include x", (1, 15), "!include"),
        (b"a: &a [*a]", (1, 8), "its own anchor"),
    ];
    for (text, place, words) in cases {
        let error = syntax_error(text);
        assert!((error.line, error.column) == *place && error.message.contains(words), "{error}");
    }
}

#[test]
fn nesting_stops_at_64_levels() {
    for syntax in [Syntax::Json, Syntax::Yaml] {
        let parse =
            |depth| input::parse(("[".repeat(depth) + &"]".repeat(depth)).as_bytes(), Some(syntax));
        assert!(parse(64).is_ok());
        assert!(parse(65).unwrap_err().message.contains("64 levels"));
        assert!(parse(100_000).is_err());
    }
}

#[test]
fn aliases_can_neither_explode_nor_deepen_a_document() {
    let chain = |links: usize, width: usize| {
        let link = |n| format!("k{}: &a{0} [{}]\n", n + 1, format!("*a{n},").repeat(width));
        "k0: &a0 x\n".to_owned() + &(0..links).map(link).collect::<String>()
    };
    assert!(syntax_error(chain(12, 10)).message.contains("aliases expand"));
    assert!(syntax_error(chain(100, 1)).message.contains("64 levels"));
    let long_text = format!("a: &a {}\nb: [{}]", "x".repeat(100_000), "*a,".repeat(10_000));
    assert!(syntax_error(long_text).message.contains("aliases expand"));
}

#[test]
fn an_extension_or_a_content_type_names_the_syntax() {
    let by_path = ["a.JSON", "b.yml", "c.txt", "-"].map(|path| Syntax::of_path(Path::new(path)));
    let by_type = [
        "application/geo+json; charset=utf-8",
        "text/x-yaml",
        "application/x-www-form-urlencoded",
        "",
    ];
    assert_eq!(by_path, [Some(Syntax::Json), Some(Syntax::Yaml), None, None]);
    assert_eq!(by_type.map(Syntax::of_content_type), by_path);
}
