//! How the listening address, the state folder, the thread count and the log's settings are read.

use std::net::{Ipv4Addr, SocketAddr};
use std::path::PathBuf;

use serde_json::{Value as Json, json};
use swarmtrack_input::{Field, spells};
use tracing::Level;

use super::SettingValue;

impl SettingValue for SocketAddr {
    fn read(field: &Field<'_>) -> Option<Self> {
        let text = field.as_text().unwrap_or_default().trim();
        let on_localhost = || {
            let (_, port) = text.split_once(':').filter(|(name, _)| spells(name, "localhost"))?;
            Some((Ipv4Addr::LOCALHOST, port.parse().ok()?).into())
        };
        text.parse().ok().or_else(on_localhost).or_else(|| {
            field.expected("an IP address and a port, such as 127.0.0.1:8080 or [::1]:8080")
        })
    }

    fn show(&self) -> Json {
        json!(self)
    }
}

/// A folder, or `""` for none.
impl SettingValue for Option<PathBuf> {
    fn read(field: &Field<'_>) -> Option<Self> {
        match field.as_text().map(str::trim) {
            Some("") => Some(None),
            Some(path) if !path.contains("://") => Some(Some(path.into())),
            _ => field.expected("the path of a folder, such as /var/lib/swarmtrack"),
        }
    }

    fn show(&self) -> Json {
        json!(self.as_ref().map(|path| path.display().to_string()).unwrap_or_default())
    }
}

/// How many threads compute. Zero is one for each core.
#[derive(Clone, Copy, Debug)]
pub struct Threads(pub u16);

impl SettingValue for Threads {
    fn read(field: &Field<'_>) -> Option<Self> {
        field.whole(0..=1024).map(Self)
    }

    fn show(&self) -> Json {
        json!(self.0)
    }
}

/// How a line of the log is written.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LogFormat {
    /// For people.
    Text,
    /// One object on each line.
    Json,
}

impl LogFormat {
    const KEYWORDS: &[(&str, Self)] = &[("text", Self::Text), ("json", Self::Json)];
}

impl SettingValue for LogFormat {
    fn read(field: &Field<'_>) -> Option<Self> {
        field.keyword(Self::KEYWORDS)
    }

    fn show(&self) -> Json {
        json!(Self::KEYWORDS[*self as usize].0)
    }
}

impl SettingValue for Level {
    fn read(field: &Field<'_>) -> Option<Self> {
        let levels = [
            ("error", Self::ERROR),
            ("warn", Self::WARN),
            ("info", Self::INFO),
            ("debug", Self::DEBUG),
        ];
        field.keyword(&levels)
    }

    fn show(&self) -> Json {
        json!(self.as_str().to_ascii_lowercase())
    }
}
