//! The macros that turn declared fields into structs and tagged enums.

use std::fmt::Display;

use serde_json::Value as Json;
use swarmtrack_input::Object;

use super::{Components, Member, Reader, reader};

/// An object with fixed fields. `record!` implements this.
pub(crate) trait Record<'a>: Sized {
    /// Its name in the OpenAPI file.
    const COMPONENT: &'static str;
    const NAMES: &'static [&'static str];

    /// Reads every field even if one fails, so that all problems are found.
    fn read(object: &Object<'a>) -> Option<Self>;

    fn schema(components: &mut Components) -> Json;
}

impl<'a, R: Record<'a>> Record<'a> for Box<R> {
    const COMPONENT: &'static str = R::COMPONENT;
    const NAMES: &'static [&'static str] = R::NAMES;

    fn read(object: &Object<'a>) -> Option<Self> {
        R::read(object).map(Box::new)
    }

    fn schema(components: &mut Components) -> Json {
        R::schema(components)
    }
}

/// Reads a record that is the value of a field.
pub(crate) fn nested<'a, R: Record<'a>>() -> impl Reader<'a, R> {
    let schema = |all: &mut Components| {
        let own = R::schema(all);
        all.define(R::COMPONENT, own)
    };
    reader(|field| R::read(&field.object(R::NAMES)?), schema)
}

/// Declares a struct whose fields are `name: Type = member`, in the order that they are written
/// out.
///
/// - Doc comments become the schema's descriptions.
/// - `struct Zone<A = Area> from AreaDraft<'a>` is read as `Zone<AreaDraft>`, and resolves to `Zone`.
/// - `checked by f` passes the result through `f(record, object) -> Option<Self>`, for rules that
///   involve several fields.
/// - `impl Wind` in place of `pub struct Wind` describes a struct that already exists.
macro_rules! record {
    (
        $(#[doc = $doc:literal])*
        pub struct $name:ident $(<$param:ident = $resolved:ty> from $draft:ty)? {
            $($(#[doc = $field_doc:literal])* $field:ident: $type:ty = $member:expr,)*
        }
        $(checked by $check:expr)?
    ) => {
        $(#[doc = $doc])*
        #[derive(Clone, Debug, PartialEq)]
        pub struct $name $(<$param = $resolved>)? {
            $($(#[doc = $field_doc])* pub $field: $type,)*
        }

        impl$(<$param: serde::Serialize>)? serde::Serialize for $name$(<$param>)? {
            fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                use serde::ser::SerializeMap;
                #[allow(unused_imports, reason = "a record's fields may need only one of them")]
                use $crate::fields::{AlwaysWritten, Omittable};
                let mut map = serializer.serialize_map(None)?;
                $(if !(&self.$field).is_omitted() {
                    map.serialize_entry(stringify!($field), &self.$field)?;
                })*
                map.end()
            }
        }

        $crate::fields::record! {
            $(#[doc = $doc])*
            impl $name $(from $draft)? { $($(#[doc = $field_doc])* $field: $type = $member,)* }
            $(checked by $check)?
        }
    };
    (
        $(#[doc = $doc:literal])*
        impl $name:ident $(from $draft:ty)? {
            $($(#[doc = $field_doc:literal])* $field:ident $(: $type:ty)? = $member:expr,)*
        }
        $(checked by $check:expr)?
    ) => {
        impl<'a> $crate::fields::Record<'a> for $name $(<$draft>)? {
            const COMPONENT: &'static str = stringify!($name);
            const NAMES: &'static [&'static str] = &[$(stringify!($field)),*];

            fn read(object: &swarmtrack_input::Object<'a>) -> Option<Self> {
                let ($($field,)*) =
                    ($($crate::fields::Member::read($member, object, stringify!($field)),)*);
                Some(Self { $($field: $field?),* })$(.and_then(|it| $check(it, object)))?
            }

            fn schema(all: &mut $crate::fields::Components) -> serde_json::Value {
                let properties = [$((
                    stringify!($field),
                    concat!($($field_doc, "\n"),*),
                    $crate::fields::member_schema(|it: &Self| &it.$field, $member, all),
                )),*];
                $crate::fields::closed_object(concat!($($doc, "\n"),*), properties)
            }
        }
    };
}

/// A member's schema. The accessor of its field is passed only so that `T` can be inferred.
pub(crate) fn member_schema<'a, R, T>(
    _field: fn(&R) -> &T,
    member: impl Member<'a, T>,
    components: &mut Components,
) -> Json {
    member.schema(components)
}

/// A value that the resolved mission leaves out when it says nothing.
pub(crate) trait Omittable {
    fn is_omitted(&self) -> bool;
}

impl<T> Omittable for Option<T> {
    fn is_omitted(&self) -> bool {
        self.is_none()
    }
}

/// The fallback for every other type. It is implemented for references, so method lookup reaches it
/// only when the type is not [`Omittable`].
pub(crate) trait AlwaysWritten {
    fn is_omitted(&self) -> bool {
        false
    }
}

impl<T> AlwaysWritten for &T {}

/// An enum of records, in which one field of the object names the variant. `tagged!` implements
/// this.
pub(crate) trait Tagged<'a>: Sized {
    const TAG: &'static str;
    /// Each variant's word and fields.
    const VARIANTS: &'static [(&'static str, &'static [&'static str])];

    fn read(object: &Object<'a>) -> Option<Self>;

    /// One schema for each variant.
    fn schemas(components: &mut Components) -> Vec<Json>;

    /// The tag, then `common`, then the fields of all variants, without repeats.
    fn names(common: &[&'static str]) -> Vec<&'static str> {
        let mut names = [&[Self::TAG], common].concat();
        for name in Self::VARIANTS.iter().flat_map(|it| it.1) {
            if !names.contains(name) {
                names.push(name);
            }
        }
        names
    }
}

/// Refuses each field among `others` that is given although the variant `word` takes only `own`.
pub(crate) fn refuse_foreign_fields(
    object: &Object,
    word: impl Display,
    own: &[&str],
    others: &[&str],
) {
    for field in others.iter().filter(|it| !own.contains(it)).filter_map(|it| object.get(it)) {
        field.refuse(format_args!("does not go with {word}, which takes: {}", own.join(", ")));
    }
}

/// Declares an enum whose variants are `"word" => Variant(Record)`. The field after `by` holds the
/// word.
macro_rules! tagged {
    (
        $(#[doc = $doc:literal])*
        pub enum $name:ident<$($param:ident = $resolved:ty),*> by $tag:tt {
            $(#[doc = $variant_doc:literal] $word:tt => $variant:ident($record:ty),)*
        }
    ) => {
        $(#[doc = $doc])*
        #[derive(Clone, Debug, PartialEq)]
        pub enum $name<$($param = $resolved),*> {
            $(#[doc = $variant_doc] $variant($record),)*
        }

        impl $name {
            /// The word that names its variant.
            pub fn keyword(&self) -> &'static str {
                match self {
                    $(Self::$variant(_) => $word,)*
                }
            }
        }

        impl serde::Serialize for $name {
            fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                #[derive(serde::Serialize)]
                struct WithTag<R> {
                    #[serde(rename = $tag)]
                    word: &'static str,
                    #[serde(flatten)]
                    record: R,
                }
                match self {
                    $(Self::$variant(record) => {
                        WithTag { word: $word, record }.serialize(serializer)
                    })*
                }
            }
        }

        impl<'a, $($param),*> $crate::fields::Tagged<'a> for $name<$($param),*>
        where
            $($record: $crate::fields::Record<'a>,)*
        {
            const TAG: &'static str = $tag;
            const VARIANTS: &'static [(&'static str, &'static [&'static str])] =
                &[$(($word, <$record as $crate::fields::Record>::NAMES)),*];

            fn read(object: &swarmtrack_input::Object<'a>) -> Option<Self> {
                use $crate::fields::Record;
                type Read<'a, T> = fn(&swarmtrack_input::Object<'a>) -> Option<T>;
                let tag = object.require($tag)?;
                let (own, read) = tag.keyword::<(&[&str], Read<'a, Self>)>(&[
                    $(($word, (<$record>::NAMES, |it| <$record>::read(it).map(Self::$variant)))),*
                ])?;
                let all = &Self::names(&[])[1..];
                $crate::fields::refuse_foreign_fields(object, tag.value(), own, all);
                read(object)
            }

            fn schemas(all: &mut $crate::fields::Components) -> Vec<serde_json::Value> {
                use serde_json::json;
                vec![$({
                    let mut schema = <$record as $crate::fields::Record>::schema(all);
                    schema["title"] = json!($word);
                    schema["description"] = json!($variant_doc.trim());
                    schema["properties"][$tag] = json!({"type": "string", "enum": [$word]});
                    if let Some(required) = schema["required"].as_array_mut() {
                        required.push(json!($tag));
                    }
                    schema
                }),*]
            }
        }
    };
}

pub(crate) use {record, tagged};
