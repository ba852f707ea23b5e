//! Hides what may be a credential in a command line, whichever rule stopped it. It errs towards hiding.

pub const MASK: &str = "<masked>";

/// A word that names a credential, so that the value after it is one.
const NAMES: [&str; 9] = ["pass", "pwd", "secret", "token", "key", "auth", "credential", "bearer", "cookie"];
/// Options whose value is a password for the commonest clients.
const OPTIONS: [&str; 8] = ["-p", "-P", "-a", "-u", "-w", "--user", "Basic", "BY"];
/// The shortest run of letters and digits that is taken for a generated token.
const TOKEN_LENGTH: usize = 16;

pub fn masked(line: &str) -> String {
    // A private key is many short lines, so all that follows its header goes.
    let (line, key) = line.find("PRIVATE KEY").map_or((line, ""), |start| (&line[..start], MASK));
    let mut result = String::with_capacity(line.len());
    let mut value_follows = false;
    let mut open_quote = false;
    for piece in line.split_inclusive(char::is_whitespace) {
        let word = piece.trim_end();
        let hidden = (value_follows || open_quote) && !word.is_empty();
        if hidden && !open_quote && word.starts_with('-') {
            result.push_str(&masked_word(word));
        } else if hidden {
            open_quote ^= word.matches('\'').count() % 2 == 1 && (open_quote || word.starts_with('\''));
            result.push_str(MASK);
        } else {
            result.push_str(&masked_word(word));
        }
        result.push_str(&piece[word.len()..]);
        if !word.is_empty() {
            value_follows = introduces_value(word);
        }
    }
    result + key
}

fn names_credential(text: &str) -> bool {
    let text = text.to_lowercase();
    NAMES.iter().any(|name| text.contains(name))
}

fn introduces_value(word: &str) -> bool {
    let bare = word.trim_matches(['\'', '"']);
    let is_name = !bare.contains(['/', '.']) && !bare.trim_end_matches('=').contains('=');
    OPTIONS.contains(&bare) || (is_name && names_credential(bare))
}

fn masked_word(word: &str) -> String {
    if let Some((scheme, rest)) = word.split_once("://")
        && let Some((_, place)) = rest.rsplit_once('@')
    {
        return format!("{}://{MASK}@{}", masked_word(scheme), masked_word(place));
    }
    let assigned =
        word.match_indices(['=', ':']).find(|(at, _)| *at + 1 < word.len() && names_credential(&word[..*at]));
    if let Some((at, sign)) = assigned {
        return format!("{}{sign}{MASK}", without_tokens(&word[..at]));
    }
    match word.strip_prefix("-p") {
        Some(password) if password.len() > 4 => format!("-p{MASK}"),
        _ => without_tokens(word),
    }
}

fn without_tokens(word: &str) -> String {
    let in_token = |c: char| c.is_ascii_alphanumeric() || "_-+".contains(c);
    let generated = |run: &str| {
        let has = |kind: fn(&u8) -> bool| run.as_bytes().iter().filter(|byte| kind(byte)).count();
        run.len() >= TOKEN_LENGTH && (has(u8::is_ascii_digit) > 0 || has(u8::is_ascii_uppercase) > 3)
    };
    let pieces = word.split_inclusive(|c| !in_token(c)).flat_map(|piece| {
        let run = piece.trim_end_matches(|c| !in_token(c));
        [if generated(run) { MASK } else { run }, &piece[run.len()..]]
    });
    pieces.collect()
}

#[cfg(test)]
mod tests {
    use super::masked;

    #[test]
    fn credentials_go() {
        for line in [
            "git push -f https://me:hunter2@git.example.com/a.git main",
            "mysql -phunter2 -e 'drop table t'",
            "mysql --password hunter2",
            "tool --password 'my hunter2 word' run",
            "env PGPASSWORD=hunter2 psql",
            "curl -H 'Authorization: Bearer hunter2' -u me:hunter2",
            "curl 'https://example.com/?api_key=hunter2&x=1'",
            "deploy ab_hunter2Qw8Er7Ty6Ui5",
            "echo '-----BEGIN PRIVATE KEY-----\nhunter2\n'",
        ] {
            assert!(!masked(line).contains("hunter2"), "{}", masked(line));
        }
    }

    #[test]
    fn an_ordinary_command_stays() {
        for line in
            ["git reset --hard origin/feature/long-branch-name", "rm -rf ../billing-service", "cat .env"]
        {
            assert_eq!(masked(line), line);
        }
    }
}
