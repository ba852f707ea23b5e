//! The JSON object that an agent sends.

use std::fmt;
use std::io::Read;

use anyhow::{Context, Result, anyhow};
use serde::Deserializer;
use serde::de::{MapAccess, Visitor};
use serde_json::{Map, Value};

pub const MAX_PAYLOAD_BYTES: usize = 64 << 20;
/// How much of an oversized payload is looked at, to learn which event to refuse.
const HEADING_BYTES: usize = 64 << 10;

/// A payload's top-level fields. A broken payload keeps those before the break, since a broken stop
/// needs another answer than a broken tool call.
#[derive(Debug, Default)]
pub struct Payload {
    fields: Map<String, Value>,
    size: usize,
    fault: Option<String>,
}

impl Payload {
    pub fn read(input: impl Read) -> Self {
        let mut bytes = Vec::with_capacity(4096);
        match input.take(MAX_PAYLOAD_BYTES as u64 + 1).read_to_end(&mut bytes) {
            Ok(_) => Self::parse(&bytes),
            Err(error) => {
                Self { fault: Some(format!("the payload cannot be read: {error}")), ..Self::default() }
            }
        }
    }

    pub fn parse(bytes: &[u8]) -> Self {
        if bytes.len() > MAX_PAYLOAD_BYTES {
            let fault = Some(format!("the payload is over the limit of {} MiB", MAX_PAYLOAD_BYTES >> 20));
            return Self { fault, ..Self::parse(&bytes[..HEADING_BYTES]) };
        }
        let json = bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes);
        let mut fields = Map::new();
        let mut parser = serde_json::Deserializer::from_slice(json);
        let parsed = parser.deserialize_map(Fields(&mut fields)).and_then(|()| parser.end());
        let fault = parsed.err().map(|error| {
            if json.trim_ascii().is_empty() {
                "the payload is empty".to_owned()
            } else if error.to_string().starts_with("recursion limit") {
                "the payload's JSON nests deeper than the limit of 127 levels".to_owned()
            } else if error.is_data() {
                "the payload is not a JSON object".to_owned()
            } else {
                format!("the payload is not valid JSON: {error}")
            }
        });
        Self { fields, size: bytes.len(), fault }
    }

    /// Fails if the payload could not be read to its end.
    pub fn check(&self) -> Result<()> {
        self.fault.as_ref().map_or(Ok(()), |fault| Err(anyhow!("{fault}")))
    }

    pub(super) fn size(&self) -> usize {
        self.size
    }

    pub(super) fn get(&self, key: &str) -> Option<&Value> {
        self.fields.get(key)
    }

    /// A string field that is not empty.
    pub(super) fn text(&self, key: &str) -> Option<&str> {
        self.get(key)?.as_str().filter(|text| !text.is_empty())
    }

    pub(super) fn required_text(&self, key: &str) -> Result<&str> {
        self.get(key).and_then(Value::as_str).with_context(|| format!("the payload has no `{key}` string"))
    }

    /// Whether the event has this name.
    pub(super) fn is(&self, event: &str) -> bool {
        self.text("hook_event_name") == Some(event)
    }

    pub(super) fn set(&mut self, key: &str, value: impl Into<Value>) {
        self.fields.insert(key.to_owned(), value.into());
    }

    pub(super) fn rename(&mut self, own: &str, common: &str) {
        self.take(own).into_iter().for_each(|value| self.set(common, value));
    }

    pub(super) fn take(&mut self, key: &str) -> Option<Value> {
        self.fields.remove(key)
    }
}

struct Fields<'a>(&'a mut Map<String, Value>);

impl<'de> Visitor<'de> for Fields<'_> {
    type Value = ();

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("an object")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut entries: A) -> Result<(), A::Error> {
        while let Some((key, value)) = entries.next_entry()? {
            self.0.insert(key, value);
        }
        Ok(())
    }
}
