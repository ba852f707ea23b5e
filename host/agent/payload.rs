//! The JSON object that an agent sends.

use std::borrow::Cow;
use std::fmt;
use std::io::Read;

use anyhow::{Context, Result, anyhow};
use serde::Deserializer;
use serde::de::{MapAccess, Visitor};
use serde_json::Value;

pub const MAX_PAYLOAD_BYTES: usize = 64 << 20;
/// How much of an oversized payload is looked at, to learn which event to refuse.
const HEADING_BYTES: usize = 64 << 10;

type Field = (Cow<'static, str>, Value);

/// A payload's top-level fields. A broken payload keeps those before the break, since a broken stop
/// needs another answer than a broken tool call.
#[derive(Debug, Default)]
pub struct Payload {
    /// Of two with the same key, the later counts.
    fields: Vec<Field>,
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
        let mut fields = Vec::with_capacity(16);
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

    /// A payload that is already parsed, held to the same limits.
    pub fn from_value(value: &Value) -> Self {
        match (value, size_of_shallow(value, 0)) {
            (Value::Object(fields), Some(size)) if size < HEADING_BYTES => {
                let fields = fields.iter().map(|(key, value)| (key.clone().into(), value.clone())).collect();
                Self { fields, size, fault: None }
            }
            _ => Self::parse(value.to_string().as_bytes()),
        }
    }

    /// A request's own id, to be sent back.
    pub fn id(&self) -> Value {
        self.get("id").cloned().unwrap_or_default()
    }

    /// Fails if the payload could not be read to its end.
    pub fn check(&self) -> Result<()> {
        self.fault.as_ref().map_or(Ok(()), |fault| Err(anyhow!("{fault}")))
    }

    pub(super) fn size(&self) -> usize {
        self.size
    }

    pub(super) fn get(&self, key: &str) -> Option<&Value> {
        self.fields.iter().rfind(|(name, _)| name == key).map(|(_, value)| value)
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

    pub(super) fn set(&mut self, key: &'static str, value: impl Into<Value>) {
        self.fields.push((key.into(), value.into()));
    }

    pub(super) fn rename(&mut self, own: &str, common: &'static str) {
        self.take(own).into_iter().for_each(|value| self.set(common, value));
    }

    pub(super) fn take(&mut self, key: &str) -> Option<Value> {
        self.fields.extract_if(.., |(name, _)| name == key).last().map(|(_, value)| value)
    }
}

/// About as many bytes as its JSON has, unless it nests far enough that the parser must rule on it.
fn size_of_shallow(value: &Value, depth: usize) -> Option<usize> {
    let inner = |value| size_of_shallow(value, depth + 1);
    match value {
        _ if depth > 16 => None,
        Value::String(text) => Some(text.len() + 4),
        Value::Array(items) => items.iter().map(inner).try_fold(4, |sum, size| Some(sum + size?)),
        Value::Object(fields) => {
            fields.iter().try_fold(4, |sum, (key, value)| Some(sum + key.len() + inner(value)?))
        }
        _ => Some(4),
    }
}

struct Fields<'a>(&'a mut Vec<Field>);

impl<'de> Visitor<'de> for Fields<'_> {
    type Value = ();

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("an object")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut entries: A) -> Result<(), A::Error> {
        while let Some((key, value)) = entries.next_entry::<String, _>()? {
            self.0.push((key.into(), value));
        }
        Ok(())
    }
}
