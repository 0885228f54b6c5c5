//! Answers that several routes share.

use std::collections::BTreeMap;

use swarmtrack_output::Format;
use utoipa::openapi::{
    Content, KnownFormat, ObjectBuilder, Ref, RefOr, Response, ResponseBuilder, SchemaFormat, Type,
};
use utoipa::{IntoResponses, PartialSchema, ToSchema};

use super::tracks::{FeatureCollection, RemoteIdFlights, open_object};
use crate::problem::{self, Problem};

pub type Responses = BTreeMap<String, RefOr<Response>>;

pub struct Tracks;

impl IntoResponses for Tracks {
    fn responses() -> Responses {
        let description = "A FeatureCollection; or its Features alone, as RFC 8142 records or one on each line; or CSV, GeoParquet, CZML, KML or Remote ID records.";
        let tracks = Format::KEYWORDS.iter().fold(
            ResponseBuilder::new().description(description),
            |response, (_, format)| {
                let schema = match format {
                    Format::GeoJson => Ref::from_schema_name(FeatureCollection::name()).into(),
                    Format::Czml => open_object().to_array_builder().into(),
                    Format::Rid => Ref::from_schema_name(RemoteIdFlights::name()).into(),
                    Format::Parquet => ObjectBuilder::new()
                        .schema_type(Type::String)
                        .format(Some(SchemaFormat::KnownFormat(KnownFormat::Binary)))
                        .into(),
                    Format::GeoJsonSeq | Format::NdJson | Format::Csv | Format::Kml => {
                        String::schema()
                    }
                };
                response.content(format.media_type(), Content::new(Some(schema)))
            },
        );
        let mut responses = problems(&[("406", "`Accept` names no format of this version.")]);
        responses.insert("200".into(), tracks.into());
        responses
    }
}

/// The errors of any route that takes a mission.
pub struct Refusals;

impl IntoResponses for Refusals {
    fn responses() -> Responses {
        problems(&[
            (
                "422",
                "The mission or an option is invalid, impossible or too costly. `errors` lists each field.",
            ),
            ("503", "The server is busy. Try again after the seconds in `Retry-After`."),
        ])
    }
}

/// The errors of any route that takes a body.
pub struct BodyRefusals;

impl IntoResponses for BodyRefusals {
    fn responses() -> Responses {
        problems(&[
            ("400", "The body cannot be parsed. `line` and `column` say where."),
            ("408", "The body did not arrive in time."),
            ("413", "The body is too large."),
            ("415", "The body is compressed."),
        ])
    }
}

pub fn problems(statuses: &[(&str, &str)]) -> Responses {
    let describe = |&(status, description): &(&str, &str)| {
        let content = Content::new(Some(Ref::from_schema_name(Problem::name())));
        (
            status.into(),
            ResponseBuilder::new()
                .description(description)
                .content(problem::MEDIA_TYPE, content)
                .into(),
        )
    };
    statuses.iter().map(describe).collect()
}
