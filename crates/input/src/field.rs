//! One value of a tree, with its path, read as the type that is wanted.

use std::fmt::Display;
use std::ops::RangeInclusive;
use std::rc::Rc;

use crate::report::Report;
use crate::spelling::{DECIMAL_COMMA, nearest, spells};
use crate::value::clip;
use crate::{Object, Problem, Value};

/// A value and where it is. A method that returns `None` has recorded why.
#[derive(Clone, Debug)]
pub struct Field<'a> {
    value: &'a Value,
    /// The items of a list share its path, or a long list deep in a tree would fill the memory.
    stem: Rc<str>,
    index: Option<usize>,
    report: &'a Report,
}

impl<'a> Field<'a> {
    pub(crate) fn root(value: &'a Value, report: &'a Report) -> Self {
        Self { value, stem: Rc::default(), index: None, report }
    }

    /// The value as it was written.
    pub fn value(&self) -> &'a Value {
        self.value
    }

    /// Such as `flocks[0].size`.
    pub fn path(&self) -> String {
        match self.index {
            Some(index) => format!("{}[{index}]", self.stem),
            None => self.stem.to_string(),
        }
    }

    /// Records a problem with this field.
    pub fn refuse(&self, message: impl Display) {
        self.refuse_with(|| message.to_string());
    }

    pub(crate) fn refuse_with(&self, message: impl FnOnce() -> String) {
        self.report.problems.add(|| Problem { path: self.path(), message: message() });
    }

    /// Records a problem with this field, and gives up on it.
    pub fn fail<T>(&self, message: impl Display) -> Option<T> {
        self.refuse(message);
        None
    }

    /// Gives up on this field because it is not what is `wanted`.
    pub fn expected<T>(&self, wanted: impl Display) -> Option<T> {
        self.fail(format_args!("must be {wanted}, not {}", self.value))
    }

    /// How many problems the whole reading has found so far.
    pub fn problem_count(&self) -> usize {
        self.report.problems.count()
    }

    /// Records a warning about this field.
    pub fn warn(&self, message: impl Display) {
        self.report.warnings.add(|| Problem { path: self.path(), message: message.to_string() });
    }

    /// A number in the range, quoted or not.
    pub fn number(&self, range: RangeInclusive<f64>) -> Option<f64> {
        match self.as_number() {
            Some(number) if range.contains(&number) => Some(number),
            _ => {
                self.bad_number(format_args!("a number from {} to {}", range.start(), range.end()))
            }
        }
    }

    /// A whole number in the range, also as `"3"` or `3.0`.
    pub fn whole<T>(&self, range: RangeInclusive<T>) -> Option<T>
    where
        T: TryFrom<i128> + PartialOrd + Display,
    {
        // Past this, an f64 may already have lost the number's last digits.
        const EXACT_BELOW: f64 = (1u64 << 53) as f64;
        let plain = self.as_text().and_then(|text| text.trim().parse::<i128>().ok());
        let whole = plain.or_else(|| {
            let number = self.as_number()?;
            (number.fract() == 0.0 && number.abs() < EXACT_BELOW).then_some(number as i128)
        });
        match whole.and_then(|whole| T::try_from(whole).ok()) {
            Some(whole) if range.contains(&whole) => {
                // Much of Europe writes a thousand as 1.000.
                let thousands = self.as_text().and_then(|text| text.trim().strip_suffix(".000"));
                if let Some(digits) = thousands.filter(|it| it.len() <= 3 && !it.starts_with('0')) {
                    let value = self.value;
                    self.warn(format_args!(
                        "{value} is read as {whole}; for thousands, write {digits}000"
                    ));
                }
                Some(whole)
            }
            _ => self.bad_number(format_args!(
                "a whole number from {} to {}",
                range.start(),
                range.end()
            )),
        }
    }

    /// The finite number that this is, if it is one. Nothing is recorded.
    pub fn as_number(&self) -> Option<f64> {
        let text = self.as_text()?.trim();
        let number = match text.strip_prefix('−') {
            Some(magnitude) => -magnitude.parse::<f64>().ok()?,
            None => text.parse().ok()?,
        };
        // Adding zero turns -0 into 0, so that it leaves no trace in the output.
        number.is_finite().then_some(number + 0.0)
    }

    /// The text, or a number's spelling, if this is either. Nothing is recorded.
    pub fn as_text(&self) -> Option<&'a str> {
        match self.value {
            Value::Text(text) | Value::Number(text) => Some(text),
            _ => None,
        }
    }

    fn bad_number<T>(&self, wanted: impl Display) -> Option<T> {
        let has_comma =
            |text: &str| text.contains(',') && text.replace(',', "").trim().parse::<f64>().is_ok();
        if self.as_text().is_some_and(has_comma) {
            return self.fail(format_args!("{} {DECIMAL_COMMA}", self.value));
        }
        self.expected(wanted)
    }

    /// Text. A number counts as its spelling, since YAML cannot tell the name `7` from seven.
    pub fn text(&self) -> Option<&'a str> {
        self.as_text().or_else(|| self.expected("text"))
    }

    /// True or false, also in quotes and as yes or no, on or off, 1 or 0.
    pub fn boolean(&self) -> Option<bool> {
        let is_any = |words: [&str; 4]| {
            self.as_text().is_some_and(|text| words.iter().any(|word| spells(text, word)))
        };
        match self.value {
            Value::Bool(flag) => Some(*flag),
            _ if is_any(["true", "yes", "on", "1"]) => Some(true),
            _ if is_any(["false", "no", "off", "0"]) => Some(false),
            _ => self.expected("true or false"),
        }
    }

    /// The meaning of one of `choices`, in any letter case.
    pub fn keyword<T: Copy>(&self, choices: &[(&str, T)]) -> Option<T> {
        let text = self.as_text().unwrap_or_default();
        if let Some((_, meaning)) = choices.iter().find(|(word, _)| spells(text, word)) {
            return Some(*meaning);
        }
        self.refuse_with(|| {
            let words: Vec<&str> = choices.iter().map(|(word, _)| *word).collect();
            let allowed = words.join(" or ");

            let hint = nearest(text, &words).map(|word| format!("; did you mean {word}?"));
            format!("must be {allowed}, not {}{}", self.value, hint.unwrap_or_default())
        });
        None
    }

    /// The meanings of any number of `choices` between commas, as a query or a flag gives them.
    pub fn keywords<T: Copy>(&self, choices: &[(&str, T)]) -> Option<Vec<T>> {
        let words = self.text()?.split(',').map(str::trim).filter(|word| !word.is_empty());
        let meaning = |word: &str| {
            let value = &Value::Text(word.into());
            Field { value, ..self.clone() }.keyword(choices)
        };
        words.map(meaning).collect()
    }

    /// The items of a list.
    pub fn list(&self) -> Option<impl ExactSizeIterator<Item = Field<'a>> + use<'a>> {
        let Value::List(items) = self.value else { return self.expected("a list") };
        let (stem, report) = (Rc::<str>::from(self.path()), self.report);
        let item =
            move |(index, value)| Field { value, stem: stem.clone(), index: Some(index), report };
        Some(items.iter().enumerate().map(item).inspect(|_| swarmtrack_cancel::checkpoint()))
    }

    /// Reads every item of a list, so that all its problems are found, and fails if any item did.
    pub fn each<T>(&self, mut reader: impl FnMut(Field<'a>) -> Option<T>) -> Option<Vec<T>> {
        let items = self.list()?;
        let count = items.len();
        let read: Vec<T> = items.filter_map(&mut reader).collect();
        (read.len() == count).then_some(read)
    }

    /// An object with no keys but `names`, each at most once.
    pub fn object(&self, names: &'a [&'a str]) -> Option<Object<'a>> {
        let object = self.open_object(names)?;
        object.refuse_other_keys();
        Some(object)
    }

    /// An object that may have other keys besides `names`, as GeoJSON's may.
    pub fn open_object(&self, names: &'a [&'a str]) -> Option<Object<'a>> {
        let Value::Object(members) = self.value else {
            return self.expected(format_args!("an object with fields such as {}", names[0]));
        };
        Some(Object::new(self.clone(), members, names))
    }

    /// The field for `value` under `key` of this one.
    pub fn child(&self, key: &str, value: &'a Value) -> Self {
        let path = self.path();
        let dot = if path.is_empty() { "" } else { "." };
        let stem = format!("{path}{dot}{}", clip(key)).into();
        Self { value, stem, index: None, report: self.report }
    }
}
