//! MQTT topics and NATS subjects. A name always fills exactly one level, and is never a wildcard.

use std::fmt::Write;

use crate::placeholders::{Piece, split};

#[derive(Clone, Debug)]
enum Part {
    Text(String),
    Drone,
    Flock,
}

#[derive(Clone, Debug)]
pub struct Topic {
    parts: Vec<Part>,
    /// What means something to the broker.
    reserved: &'static [char],
}

impl Topic {
    pub fn mqtt(text: &str) -> Result<Self, String> {
        if text.contains(['+', '#']) {
            return Err("cannot publish to a topic with the wildcard + or #; remove it".into());
        }
        Self::new(text, "topic, as in mqtt://host/drones/{drone}", &['/', '+', '#', '$'])
    }

    pub fn nats(text: &str) -> Result<Self, String> {
        let topic =
            Self::new(text, "subject, as in nats://host/drones.{drone}", &['.', '*', '>', ' '])?;
        if text.contains(['*', '>']) {
            return Err("cannot publish to a subject with the wildcard * or >; remove it".into());
        }
        if text.contains(char::is_whitespace) || text.split('.').any(str::is_empty) {
            return Err("needs a subject of words between single dots, with no spaces".into());
        }
        Ok(topic)
    }

    fn new(text: &str, example: &str, reserved: &'static [char]) -> Result<Self, String> {
        if text.is_empty() {
            return Err(format!("needs a {example}"));
        }
        if text.contains(|c: char| c == '?' || c.is_control()) {
            return Err(format!("takes no query and no control character, only a {example}"));
        }
        let part = |piece| match piece {
            Piece::Text(text) => Ok(Part::Text(text)),
            Piece::Name("drone") => Ok(Part::Drone),
            Piece::Name("flock") => Ok(Part::Flock),
            Piece::Name(name) => {
                Err(format!("cannot expand {{{name}}}; use {{drone}} or {{flock}}"))
            }
        };
        Ok(Self { parts: split(text)?.into_iter().map(part).collect::<Result<_, _>>()?, reserved })
    }

    pub fn expand(&self, drone: &str, flock: &str) -> String {
        let mut topic = String::with_capacity(64);
        for part in &self.parts {
            match part {
                Part::Text(text) => topic.push_str(text),
                Part::Drone => self.push_name(drone, &mut topic),
                Part::Flock => self.push_name(flock, &mut topic),
            }
        }
        topic
    }

    /// Percent-encodes, `%` too, so that two names never share a topic.
    fn push_name(&self, name: &str, topic: &mut String) {
        for c in name.chars() {
            // MQTT lets a broker hang up on Unicode's noncharacters.
            let is_noncharacter =
                matches!(c, '\u{fdd0}'..='\u{fdef}') || c as u32 & 0xfffe == 0xfffe;
            if c == '%' || c.is_control() || is_noncharacter || self.reserved.contains(&c) {
                for byte in c.encode_utf8(&mut [0; 4]).bytes() {
                    let _ = write!(topic, "%{byte:02X}");
                }
            } else {
                topic.push(c);
            }
        }
    }
}
