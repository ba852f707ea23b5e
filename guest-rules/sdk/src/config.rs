//! Reads a rule's config, which the host sends as well-formed JSON.
//!
//! `serde_json` would add some 30 KB to each rule, a third of it tables that are copied into every
//! instance, and its errors give a position in JSON that the policy's author never saw. These name the key.

use std::fmt::{self, Display};

use serde::de::value::MapAccessDeserializer;
use serde::de::{self, DeserializeOwned, DeserializeSeed, Expected, IntoDeserializer, Unexpected, Visitor};

/// An empty config is the default, with no parsing.
pub fn read<C: DeserializeOwned + Default>(json: &[u8]) -> Result<C, String> {
    if json == b"{}" { Ok(C::default()) } else { parse(json).map_err(|error| error.0) }
}

#[cold]
#[inline(never)]
fn parse<C: DeserializeOwned>(json: &[u8]) -> Result<C, Error> {
    C::deserialize(&mut Reader { rest: str::from_utf8(json).map_err(|_| Error::malformed())?.chars() })
}

#[derive(Debug)]
struct Error(String);

impl Error {
    fn malformed() -> Self {
        Self("not valid JSON".to_owned())
    }
}

impl Display for Error {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(&self.0)
    }
}

impl std::error::Error for Error {}

// Printing an `Unexpected` would link in the formatting of floats and the Unicode tables.
impl de::Error for Error {
    fn custom<T: Display>(message: T) -> Self {
        Self(message.to_string())
    }

    fn invalid_type(_: Unexpected, expected: &dyn Expected) -> Self {
        Self(format!("expected {expected}"))
    }

    fn invalid_value(found: Unexpected, expected: &dyn Expected) -> Self {
        Self::invalid_type(found, expected)
    }
}

struct Reader<'de> {
    rest: std::str::Chars<'de>,
}

impl<'de> Reader<'de> {
    /// Takes the longest run of ASCII characters that `belongs` accepts.
    fn take(&mut self, belongs: fn(&u8) -> bool) -> &'de str {
        let rest = self.rest.as_str();
        let (run, rest) = rest.split_at_checked(rest.bytes().take_while(belongs).count()).unwrap_or_default();
        self.rest = rest.chars();
        run
    }

    /// The first byte of the next value or closing bracket.
    fn peek(&mut self) -> Option<u8> {
        self.take(|byte| matches!(byte, b',' | b':' | ..=b' '));
        self.rest.as_str().bytes().next()
    }

    fn close(&mut self) -> Result<(), Error> {
        self.peek();
        match self.rest.next() {
            Some(']' | '}') => Ok(()),
            _ => Err(Error("too many entries".to_owned())),
        }
    }

    fn string(&mut self) -> Option<String> {
        self.rest.next().filter(|&quote| quote == '"')?;
        let mut text = String::new();
        loop {
            text.push(match self.rest.next()? {
                '"' => return Some(text),
                '\\' => self.escape()?,
                plain => plain,
            });
        }
    }

    fn escape(&mut self) -> Option<char> {
        Some(match self.rest.next()? {
            'b' => '\x08',
            'f' => '\x0c',
            'n' => '\n',
            'r' => '\r',
            't' => '\t',
            'u' => {
                let first = self.code_unit()?;
                let is_pair = char::from_u32(first.into()).is_none();
                let second = if is_pair { self.rest.nth(1).and_then(|_| self.code_unit()) } else { None };
                char::decode_utf16([first, second.unwrap_or(0)]).next()?.ok()?
            }
            itself => itself,
        })
    }

    fn code_unit(&mut self) -> Option<u16> {
        (0..4).try_fold(0, |unit, _| Some(unit << 4 | self.rest.next()?.to_digit(16)? as u16))
    }

    /// A number, `true`, `false` or `null`.
    fn word(&mut self) -> &'de str {
        self.take(|byte| byte.is_ascii_alphanumeric() || b"+-.".contains(byte))
    }

    /// Reads a value. `float` is apart so that only a config that can hold one pays for parsing it.
    fn value<V: Visitor<'de>>(
        &mut self,
        visitor: V,
        float: impl Fn(&str) -> Option<f64>,
    ) -> Result<V::Value, Error> {
        match self.peek() {
            Some(b'"') => visitor.visit_string(self.string().ok_or_else(Error::malformed)?),
            Some(b'[') => self.inside(|entries| visitor.visit_seq(entries)),
            Some(b'{') => self.inside(|entries| visitor.visit_map(entries)),
            _ => match self.word() {
                "null" => visitor.visit_unit(),
                word @ ("true" | "false") => visitor.visit_bool(word == "true"),
                word => match (word.parse::<i64>(), float(word)) {
                    (Ok(negative @ ..0), _) => visitor.visit_i64(negative),
                    (Ok(natural), _) => visitor.visit_u64(natural.unsigned_abs()),
                    (_, Some(number)) => visitor.visit_f64(number),
                    _ => Err(de::Error::invalid_type(Unexpected::Unit, &visitor)),
                },
            },
        }
    }

    fn inside<T>(&mut self, visit: impl FnOnce(Entries<'_, 'de>) -> Result<T, Error>) -> Result<T, Error> {
        self.rest.next();
        let value = visit(Entries { reader: self, key: String::new() })?;
        self.close().map(|()| value)
    }
}

macro_rules! without_floats {
    ($($method:ident($($unused:ty),*))*) => {$(
        fn $method<V: Visitor<'de>>(self, $(_: $unused,)* visitor: V) -> Result<V::Value, Error> {
            self.value(visitor, |_| None)
        }
    )*};
}

impl<'de> de::Deserializer<'de> for &mut Reader<'de> {
    type Error = Error;

    fn deserialize_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        self.value(visitor, |word| word.parse().ok())
    }

    fn deserialize_ignored_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        self.value(visitor, |_| Some(0.0))
    }

    fn deserialize_option<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        if self.peek() == Some(b'n') && self.word() == "null" {
            visitor.visit_none()
        } else {
            visitor.visit_some(self)
        }
    }

    fn deserialize_newtype_struct<V: Visitor<'de>>(self, _: &str, visitor: V) -> Result<V::Value, Error> {
        visitor.visit_newtype_struct(self)
    }

    fn deserialize_enum<V: Visitor<'de>>(self, _: &str, _: &[&str], visitor: V) -> Result<V::Value, Error> {
        match self.peek() {
            Some(b'"') => visitor.visit_enum(self.string().ok_or_else(Error::malformed)?.into_deserializer()),
            Some(b'{') => self.inside(|entries| visitor.visit_enum(MapAccessDeserializer::new(entries))),
            _ => Err(de::Error::invalid_type(Unexpected::Unit, &visitor)),
        }
    }

    serde::forward_to_deserialize_any!(f32 f64);

    without_floats! {
        deserialize_bool() deserialize_char() deserialize_str() deserialize_string() deserialize_identifier()
        deserialize_i8() deserialize_i16() deserialize_i32() deserialize_i64() deserialize_i128()
        deserialize_u8() deserialize_u16() deserialize_u32() deserialize_u64() deserialize_u128()
        deserialize_bytes() deserialize_byte_buf() deserialize_unit() deserialize_unit_struct(&str)
        deserialize_seq() deserialize_tuple(usize) deserialize_tuple_struct(&str, usize)
        deserialize_map() deserialize_struct(&str, &[&str])
    }
}

/// The inside of an array or an object.
struct Entries<'a, 'de> {
    reader: &'a mut Reader<'de>,
    key: String,
}

impl<'de> de::SeqAccess<'de> for Entries<'_, 'de> {
    type Error = Error;

    fn next_element_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<Option<S::Value>, Error> {
        match self.reader.peek() {
            Some(b']') => Ok(None),
            Some(b'"' | b'[' | b'{' | b't' | b'f' | b'n' | b'-' | b'0'..=b'9') => {
                seed.deserialize(&mut *self.reader).map(Some)
            }
            _ => Err(Error::malformed()),
        }
    }
}

impl<'de> de::MapAccess<'de> for Entries<'_, 'de> {
    type Error = Error;

    fn next_key_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<Option<S::Value>, Error> {
        if self.reader.peek() == Some(b'}') {
            return Ok(None);
        }
        self.key = self.reader.string().ok_or_else(Error::malformed)?;
        seed.deserialize(self.key.as_str().into_deserializer()).map(Some)
    }

    fn next_value_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<S::Value, Error> {
        seed.deserialize(&mut *self.reader).map_err(|error| Error(format!("{}: {}", self.key, error.0)))
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeMap;

    use super::read;

    #[derive(Debug, Default, PartialEq, serde::Deserialize)]
    #[serde(default, rename_all = "kebab-case")]
    struct Config {
        max_retries: u8,
        offset: Option<i64>,
        share: f64,
        names: Vec<String>,
        pair: (bool, bool),
        actions: BTreeMap<String, Action>,
    }

    #[derive(Debug, PartialEq, serde::Deserialize)]
    #[serde(rename_all = "kebab-case")]
    enum Action {
        Skip,
        Run { times: u32 },
    }

    #[test]
    fn every_kind_of_value_is_read() {
        let json = r#"{"max-retries":3, "offset": -9, "share":2.5e-1, "other":[{"a":1.5},[],null],
            "names":["","a\"\\\n,]é\u00e9\ud83d\udd11"], "pair":[true,false],
            "actions":{"a":"skip","b":{"run":{"times":2}}}}"#;
        let expected = Config {
            max_retries: 3,
            offset: Some(-9),
            share: 0.25,
            names: vec![String::new(), "a\"\\\n,]éé🔑".into()],
            pair: (true, false),
            actions: [("a".into(), Action::Skip), ("b".into(), Action::Run { times: 2 })].into(),
        };
        assert_eq!(read(json.as_bytes()), Ok(expected));
        assert_eq!(read(b"{}"), Ok(Config::default()));
        for end in 0..json.len() {
            assert!(read::<Config>(&json.as_bytes()[..end]).is_err(), "cut at {end}");
        }
    }

    #[test]
    fn a_fault_names_its_key() {
        for (json, message) in [
            (r#"{"max-retries":"x"}"#, "max-retries: expected u8"),
            (r#"{"max-retries":256}"#, "max-retries: expected u8"),
            (r#"{"max-retries":1.5}"#, "max-retries: expected u8"),
            (r#"{"names":"main"}"#, "names: expected a sequence"),
            (r#"{"pair":[true,true,true]}"#, "pair: too many entries"),
            (r#"{"actions":{"a":"hop"}}"#, "actions: a: unknown variant `hop`, expected `skip` or `run`"),
        ] {
            assert_eq!(read::<Config>(json.as_bytes()).unwrap_err(), message);
        }
    }
}
