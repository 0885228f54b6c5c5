//! A WebSocket client, and shorthand for simulations.

use std::collections::BTreeMap;
use std::net::TcpStream;
use std::time::Duration;

use serde_json::Value;
use tokio_tungstenite::tungstenite::{self, Error, HandshakeError, Message, WebSocket};

use crate::product::{Server, json, wait_until};

pub fn mission(fields: &str) -> String {
    format!(r#"{{"lat": 1.3521, "lon": 103.8198, "start_time": "2027-01-01T00:00:00Z", {fields}}}"#)
}

/// Each drone's coordinates in a frame.
pub fn points(frame: &Value) -> BTreeMap<String, Value> {
    let point =
        |it: &Value| (it["id"].as_str().unwrap().into(), it["geometry"]["coordinates"].clone());
    frame["features"].as_array().unwrap().iter().map(point).collect()
}

impl Server {
    /// Creates a paused simulation, and gives its path.
    pub fn simulation(&self, mission: &str, time_scale: f64) -> String {
        let made =
            self.post(&format!("/v1/simulations?paused=true&time_scale={time_scale}"), mission);
        assert_eq!(made.status, 201, "{}", made.text);
        made.headers["location"].to_str().unwrap().into()
    }

    pub fn pause(&self, simulation: &str, paused: bool) -> Value {
        let changed = self.call("PATCH", simulation, &[], &format!(r#"{{"paused": {paused}}}"#));
        assert_eq!(changed.status, 200, "{}", changed.text);
        json(&changed.text)
    }

    #[track_caller]
    pub fn json(&self, path: &str) -> Value {
        let answer = self.get(path);
        assert_eq!(answer.status, 200, "{}", answer.text);
        json(&answer.text)
    }

    pub fn fly_to_the_end(&self, simulation: &str) {
        self.pause(simulation, false);
        wait_until("the end", || self.json(simulation)["state"] == "finished");
    }

    /// The Points of a mission from the batch route, by sample.
    pub fn samples(&self, mission: &str, options: &str) -> BTreeMap<u64, Vec<Value>> {
        let tracks =
            self.post(&format!("/v1/tracks?format=ndjson&geometry=points&{options}"), mission);
        assert_eq!(tracks.status, 200, "{}", tracks.text);
        let mut samples = BTreeMap::<u64, Vec<Value>>::new();
        for point in tracks.text.lines().map(json) {
            samples.entry(point["properties"]["seq"].as_u64().unwrap()).or_default().push(point);
        }
        samples
    }

    /// The value of one series, or 0 if it has not appeared.
    pub fn series(&self, name: &str) -> u64 {
        let text = self.get("/metrics").text;
        let value = text.lines().find_map(|line| line.strip_prefix(name)?.strip_prefix(' '));
        value.map_or(0, |value| value.parse().unwrap())
    }

    #[track_caller]
    pub fn socket(&self, path: &str) -> Client {
        self.try_socket(path).unwrap()
    }

    /// A refusal gives its status.
    pub fn try_socket(&self, path: &str) -> Result<Client, u16> {
        let stream = TcpStream::connect(&self.address).unwrap();
        stream.set_read_timeout(Some(Duration::from_secs(60))).unwrap();
        match tungstenite::client(format!("ws://{}{path}", self.address), stream) {
            Ok((wire, _)) => Ok(Client { wire, largest_bytes: 0 }),
            Err(HandshakeError::Failure(Error::Http(answer))) => Err(answer.status().as_u16()),
            Err(error) => panic!("{error}"),
        }
    }
}

#[derive(Debug)]
pub struct Client {
    pub wire: WebSocket<TcpStream>,
    pub largest_bytes: usize,
}

impl Client {
    pub fn send(&mut self, text: &str) {
        self.wire.send(Message::text(text)).unwrap();
    }

    /// The next message with data, or the close code.
    pub fn message(&mut self) -> Result<Message, u16> {
        loop {
            match self.wire.read().unwrap() {
                Message::Close(frame) => return Err(frame.unwrap().code.into()),
                Message::Ping(_) | Message::Pong(_) => {}
                message => {
                    self.largest_bytes = self.largest_bytes.max(message.len());
                    return Ok(message);
                }
            }
        }
    }

    /// The next text message, with a frame's chunks joined; or the close code.
    pub fn next(&mut self) -> Result<Value, u16> {
        let mut first = json(self.message()?.to_text().unwrap());
        for number in 1..first["chunks"].as_u64().unwrap_or(0) {
            let mut chunk = json(self.message().unwrap().to_text().unwrap());
            assert_eq!(chunk["chunk"], number);
            for member in ["frame", "chunks", "skipped", "time"] {
                assert_eq!(chunk[member], first[member]);
            }
            let features = chunk["features"].as_array_mut().unwrap();
            first["features"].as_array_mut().unwrap().append(features);
        }
        Ok(first)
    }

    #[track_caller]
    pub fn frame(&mut self) -> Value {
        let frame = self.next().unwrap();
        assert_eq!((&frame["type"], &frame["chunk"]), (&"FeatureCollection".into(), &0.into()));
        frame
    }

    pub fn until_closed(&mut self) -> (Vec<Value>, u16) {
        let mut messages = Vec::new();
        loop {
            match self.next() {
                Ok(message) => messages.push(message),
                Err(code) => return (messages, code),
            }
        }
    }

    /// Each frame's `frame` and `skipped` up to the close, with the Features left unparsed.
    pub fn heads_until_closed(&mut self) -> (Vec<(u64, u64)>, u16) {
        let mut heads = Vec::new();
        loop {
            let message = match self.message() {
                Ok(message) => message,
                Err(code) => return (heads, code),
            };
            let (head, _) = message.to_text().unwrap().split_once(r#","features""#).unwrap();
            let head = json(&format!("{head}}}"));
            if head["chunk"] == 0 {
                heads.push((head["frame"].as_u64().unwrap(), head["skipped"].as_u64().unwrap()));
            }
        }
    }
}
