//! Tells the random body of a live credential from a placeholder.

/// Words that people put in made-up credentials, and the starts of samples in providers' manuals.
const PLACEHOLDERS: &str = "example sample placeholder your xxxxx fake dummy redacted changeme replace notreal \
    insert deadbeef 16c7e42f292c6912 sydagmwka4jsxz dqtcvch1vgwjxf";

/// The shortest line of a private key's body, and how far after the header one must come.
const KEY_LINE: usize = 40;
pub const KEY_REACH: usize = 600;

#[derive(Clone, Copy, PartialEq)]
pub enum Alphabet {
    Hex,
    /// Capitals and digits.
    Upper,
    /// Small letters and digits.
    Lower,
    /// Letters of both cases, and digits.
    Mixed,
    /// `Mixed`, `-` and `_`.
    UrlSafe,
    /// `UrlSafe` and `.`.
    Dotted,
    /// `Mixed`, `+` and `/`.
    Base64,
    /// `UrlSafe` and `/`, in parts that may be numbers or of one case.
    Loose,
}

impl Alphabet {
    /// The start of `text` that is in this alphabet, up to `limit` bytes.
    pub fn run(self, text: &[u8], limit: usize) -> &[u8] {
        let has = |byte: &&u8| match **byte {
            b'-' | b'_' => matches!(self, Self::UrlSafe | Self::Dotted | Self::Loose),
            b'/' => matches!(self, Self::Base64 | Self::Loose),
            b'.' => self == Self::Dotted,
            b'+' => self == Self::Base64,
            byte => byte.is_ascii_alphanumeric(),
        };
        &text[..text.iter().take(limit).take_while(has).count()]
    }

    /// Whether a run has the mix of characters that a random one would.
    pub fn looks_random(self, body: &[u8]) -> bool {
        let count = |class: fn(&u8) -> bool| body.iter().filter(|byte| class(byte)).count();
        let (upper, lower) = (count(u8::is_ascii_uppercase), count(u8::is_ascii_lowercase));
        let is_mixed = upper.min(lower) * 10 >= body.len();
        let fits = match self {
            Self::Hex => count(u8::is_ascii_hexdigit) == body.len(),
            Self::Upper => lower == 0,
            Self::Lower => upper == 0,
            Self::Loose => is_mixed || count(u8::is_ascii_digit) * 6 >= body.len(),
            _ => is_mixed,
        };
        let enough = if matches!(self, Self::Hex | Self::Upper) { 8 } else { 12 };
        fits && distinct(body) >= enough && !is_counted_out(body) && !has_placeholder(body)
    }
}

fn distinct(body: &[u8]) -> u32 {
    body.iter().fold(0u128, |seen, byte| seen | 1 << (byte & 127)).count_ones()
}

/// Whether much of it repeats or counts up, as do `aaaa`, `abcd` and `a1b2c3`.
fn is_counted_out(body: &[u8]) -> bool {
    (1..=3).any(|stride| {
        let follows = |(a, b): &(&u8, &u8)| (**b | 0x20).wrapping_sub(**a | 0x20) <= 1;
        body.iter().zip(body.iter().skip(stride)).filter(follows).count() * 2 >= body.len()
    })
}

fn has_placeholder(body: &[u8]) -> bool {
    let body = String::from_utf8_lossy(body).to_ascii_lowercase();
    PLACEHOLDERS.split(' ').any(|word| body.contains(word))
}

/// The first line of the private key whose header starts `text`, after the dashes, if it has a real body.
pub fn private_key(text: &[u8]) -> Option<&[u8]> {
    let text = text[..text.len().min(KEY_REACH)].strip_prefix(b"BEGIN ")?;
    let (label, rest) = text.split_at(text.iter().take(40).position(|&byte| byte == b'-')?);
    if !label.ends_with(b"PRIVATE KEY") && !label.ends_with(b"PRIVATE KEY BLOCK") {
        return None;
    }
    let mut rest = rest.strip_prefix(b"-----")?;
    while !rest.is_empty() && !rest.starts_with(b"---") {
        let line = Alphabet::Base64.run(rest, KEY_REACH);
        rest = &rest[line.len().max(1)..];
        if line.len() >= KEY_LINE && distinct(line) >= 20 {
            let is_cut_short = rest.starts_with(b"...") || rest.starts_with("…".as_bytes());
            return (!is_cut_short && !is_counted_out(line) && !has_placeholder(line)).then_some(line);
        }
    }
    None
}
