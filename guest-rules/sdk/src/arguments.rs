//! Sorts a command's words into flags, values and operands, as `getopt_long` would.
//!
//! Options are listed in one string with spaces between them: `"-f --force"`.

/// Whether `holds` for an entry of a list with spaces between its entries. It takes a fraction of the
/// fuel that `split` does.
#[inline(always)]
pub fn any_listed<'a>(list: &'a str, mut holds: impl FnMut(&'a [u8]) -> bool) -> bool {
    let (list, mut start) = (list.as_bytes(), 0);
    while start < list.len() {
        let mut end = start;
        while end < list.len() && list[end] != b' ' {
            end += 1;
        }
        if end > start && holds(&list[start..end]) {
            return true;
        }
        start = end + 1;
    }
    false
}

/// Whether `word` is in a list with spaces between its entries.
///
/// ```
/// # use hookward_sdk::{lists, lists_any_case};
/// assert!(lists("curl wget", "wget") && !lists("curl wget", "get") && !lists("", ""));
/// assert!(lists_any_case("drop delete", "DROP") && !lists("drop delete", "DROP"));
/// ```
pub fn lists(list: &str, word: &str) -> bool {
    any_listed(list, |entry| entry.len() == word.len() && entry == word.as_bytes())
}

/// Like [`lists`], in any letter case.
pub fn lists_any_case(list: &str, word: &str) -> bool {
    any_listed(list, |entry| entry.len() == word.len() && entry.eq_ignore_ascii_case(word.as_bytes()))
}

/// How a program, or one of its subcommands, reads its options.
///
/// ```
/// # use hookward_sdk::Syntax;
/// let words = ["-fde", "-n", "--qui", "src", "--", "-x"].map(String::from);
/// let clean = Syntax::with_values("-e --exclude").abbreviated().parse(&words);
/// assert!(clean.has_flag("-f --force") && clean.has_flag("--quiet"));
/// assert!(!clean.has_flag("-n") && !clean.has_flag("-x"));
/// assert_eq!(clean.flag_value("-e --exclude"), Some("-n"));
/// assert_eq!(clean.operands(), ["src", "-x"]);
/// ```
#[derive(Debug, Clone, Copy)]
pub struct Syntax<'s> {
    valued: &'s str,
    abbreviated: bool,
}

/// A command's words, divided at its subcommand.
pub struct Subcommand<'a> {
    /// The options before it.
    pub global: Arguments<'a>,
    /// The subcommand.
    pub name: &'a str,
    /// The words after it.
    pub words: &'a [String],
}

/// Words that a [`Syntax`] has sorted.
#[derive(Default)]
pub struct Arguments<'a> {
    flags: Vec<Flag<'a>>,
    operands: Vec<&'a str>,
    /// How many operands came before `--`, if there is one.
    separator: Option<usize>,
    abbreviated: bool,
}

#[derive(Clone, Copy)]
struct Flag<'a> {
    /// Whether it has two dashes.
    long: bool,
    name: &'a str,
    value: Option<&'a str>,
}

impl Flag<'_> {
    fn is_among(self, spellings: &str, abbreviated: bool) -> bool {
        let name = self.name.as_bytes();
        any_listed(spellings, |spelling| match spelling {
            [b'-', b'-', whole @ ..] if abbreviated => {
                self.long && !name.is_empty() && whole.starts_with(name)
            }
            [b'-', b'-', whole @ ..] => self.long && whole == name,
            [b'-', short @ ..] => !self.long && short == name,
            _ => false,
        })
    }
}

impl<'s> Syntax<'s> {
    /// No option takes the next word as its value. `--name=value` is always understood.
    pub const PLAIN: Self = Self::with_values("");

    /// These options take a value, attached or as the next word.
    pub const fn with_values(options: &'s str) -> Self {
        Self { valued: options, abbreviated: false }
    }

    /// The start of a long option stands for the whole, as with git and GNU tools: `--har` is `--hard`.
    #[must_use]
    pub const fn abbreviated(self) -> Self {
        Self { abbreviated: true, ..self }
    }

    /// Sorts all the words. Options may follow operands, up to a `--`.
    pub fn parse(self, mut words: &[String]) -> Arguments<'_> {
        let mut sorted = Arguments::default();
        while let Some((operand, rest)) = self.read_options(words, &mut sorted) {
            sorted.operands.push(operand);
            words = rest;
        }
        sorted
    }

    /// Divides the words at the first operand, if there is one.
    pub fn split(self, words: &[String]) -> Option<Subcommand<'_>> {
        let mut global = Arguments::default();
        let (name, words) = self.read_options(words, &mut global)?;
        Some(Subcommand { global, name, words })
    }

    /// The operands, where this syntax holds only up to the first of them.
    pub(crate) fn operands(mut self, mut words: &[String]) -> Vec<&str> {
        let mut sorted = Arguments::default();
        while let Some((operand, rest)) = self.read_options(words, &mut sorted) {
            sorted.operands.push(operand);
            (self, words) = (Self::PLAIN, rest);
        }
        sorted.operands
    }

    /// Reads up to the next operand, and returns it with the words after it.
    fn read_options<'a>(
        self,
        words: &'a [String],
        sorted: &mut Arguments<'a>,
    ) -> Option<(&'a str, &'a [String])> {
        sorted.abbreviated = self.abbreviated;
        let mut words = words.iter();
        loop {
            let word = words.next()?;
            match word.strip_prefix('-').filter(|_| sorted.separator.is_none()) {
                None | Some("") => return Some((word, words.as_slice())),
                Some("-") => sorted.separator = Some(sorted.operands.len()),
                Some(option) => self.read_option(option, &mut words, &mut sorted.flags),
            }
        }
    }

    /// Reads one word, given without its first dash, and the next if that is its value.
    fn read_option<'a>(
        self,
        option: &'a str,
        next: &mut std::slice::Iter<'a, String>,
        flags: &mut Vec<Flag<'a>>,
    ) {
        let (long, option) = option.strip_prefix('-').map_or((false, option), |name| (true, name));
        let (name, value) =
            option.split_once('=').map_or((option, None), |(name, value)| (name, Some(value)));
        let whole = Flag { long, name, value };
        if whole.is_among(self.valued, self.abbreviated) {
            return flags.push(Flag { value: value.or_else(|| next.next().map(String::as_str)), ..whole });
        }
        // With one dash, the word may be one option, like `-delete`, or a cluster, like `-rf`.
        flags.push(whole);
        let mut rest = if long || option.len() == 1 { "" } else { option };
        while let Some(letter) = rest.chars().next().filter(|&letter| letter != '=') {
            let (name, after) = rest.split_at(letter.len_utf8());
            let flag = Flag { long, name, value: None };
            if flag.is_among(self.valued, false) {
                let value = if after.is_empty() { next.next().map(String::as_str) } else { Some(after) };
                return flags.push(Flag { value, ..flag });
            }
            flags.push(flag);
            rest = after;
        }
    }
}

impl<'a> Arguments<'a> {
    /// Whether a flag is given in any of these spellings, such as `"-f --force"`: alone, in a cluster
    /// or with a value. A later `--no-force` cancels it.
    pub fn has_flag(&self, spellings: &str) -> bool {
        for &flag in self.flags.iter().rev() {
            if flag.is_among(spellings, self.abbreviated) {
                return true;
            }
            let negated = flag.name.strip_prefix("no-").filter(|_| flag.long);
            if negated.is_some_and(|name| Flag { name, ..flag }.is_among(spellings, self.abbreviated)) {
                return false;
            }
        }
        false
    }

    /// The last value of an option.
    pub fn flag_value(&self, spellings: &str) -> Option<&'a str> {
        self.flag_values(spellings).pop()
    }

    /// Every value of an option.
    pub fn flag_values(&self, spellings: &str) -> Vec<&'a str> {
        let matching = self.flags.iter().filter(|flag| flag.is_among(spellings, self.abbreviated));
        matching.filter_map(|flag| flag.value).collect()
    }

    /// The words that are neither options nor their values, on both sides of `--`.
    pub fn operands(&self) -> &[&'a str] {
        &self.operands
    }

    /// The operands after `--`, if there is one.
    pub fn after_separator(&self) -> Option<&[&'a str]> {
        self.operands.get(self.separator?..)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn words(line: &str) -> Vec<String> {
        line.split(' ').map(String::from).collect()
    }

    #[test]
    fn flags_are_found_in_every_spelling() {
        let words = words("-rf --mode=a=b -delete x - --dry-run --no-dry-run -- --late");
        let sorted = Syntax::PLAIN.parse(&words);
        for present in ["-r", "-f", "--mode", "-delete", "--no-dry-run"] {
            assert!(sorted.has_flag(present), "{present}");
        }
        for absent in ["--r", "-m", "--mod", "--model", "--dry-run", "--late"] {
            assert!(!sorted.has_flag(absent), "{absent}");
        }
        assert_eq!(sorted.flag_value("--mode"), Some("a=b"));
        assert_eq!(sorted.operands(), ["x", "-", "--late"]);
        assert_eq!(sorted.after_separator(), Some(&["--late"][..]));
    }

    #[test]
    fn values_are_not_flags_or_operands() {
        let words = words("-m one -amé=2 --message -f --mess=four file -m");
        let sorted = Syntax::with_values("-m --message").abbreviated().parse(&words);
        assert_eq!(sorted.flag_values("-m --message"), ["one", "é=2", "-f", "four"]);
        assert!(sorted.has_flag("-a") && !sorted.has_flag("-f"));
        assert_eq!(sorted.operands(), ["file"]);
    }

    #[test]
    fn global_options_end_at_the_subcommand() {
        let words = words("-C reset --no-pager -c a=b switch -c topic");
        let git = Syntax::before_subcommand_of("git");
        let split = git.split(&words).unwrap();
        assert_eq!((split.name, split.words), ("switch", &words[6..]));
        assert_eq!(split.global.flag_values("-c"), ["a=b"]);
        assert_eq!(git.operands(&words), ["switch", "topic"]);
        assert!(git.split(&words[..5]).is_none());
    }
}
