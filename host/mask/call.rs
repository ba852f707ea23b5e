//! Masks the commands and paths of one call, where a word's place says what it is.

use super::{MASK, introduces_value, masked};
use crate::event::{Command, Context, Event, path, quote};

/// Options whose value is a password, or a login with one, for some client.
const OPTIONS: &str = "-p -P -a -u -U -w -k -b --user --proxy-user --body --value --from-literal";
/// Programs for which those options mean something else.
const WITHOUT_PASSWORDS: &str =
    "git mkdir rmdir cp mv rm ls tar rsync chmod chown find grep rg sed diff ssh scp";
/// Programs whose arguments become a file's content, or another command's input.
const PRINTERS: [&str; 3] = ["echo", "printf", "yes"];
/// Programs that take a password as a plain operand.
const PASSWORD_OPERANDS: [&str; 4] = ["htpasswd", "mkpasswd", "sqlplus", "wpa_passphrase"];

const MAX_WORDS: usize = 200;
const MAX_WORD_BYTES: usize = 2000;
const MAX_INPUTS: usize = 200;

pub struct CallMask<'a> {
    context: &'a Context,
    commands: &'a [Command],
    /// The bodies of heredocs, which `$(cat <<END)` makes into arguments.
    inputs: Vec<&'a str>,
}

impl<'a> CallMask<'a> {
    pub fn of(event: &'a Event) -> Self {
        let commands = event.actions().map_or(&[][..], |actions| &actions.commands);
        let inputs = commands.iter().filter_map(|command| command.stdin.as_deref()).map(str::trim);
        let inputs = inputs.filter(|input| !input.is_empty()).take(MAX_INPUTS).collect();
        Self { context: &event.context, commands, inputs }
    }

    /// The command's line, without credentials or content.
    pub fn command(&self, command: &Command) -> String {
        let program = command.program.as_str();
        let has_passwords = !crate::text::lists(WITHOUT_PASSWORDS, program);
        let options = || OPTIONS.split(' ').filter(|_| has_passwords);
        let mut words = vec![masked(&quote(program))];
        let mut value_follows = false;
        for argument in command.arguments.iter().take(MAX_WORDS) {
            let is_value = value_follows || PASSWORD_OPERANDS.contains(&program);
            let attached = options().find(|option| {
                let value = argument.strip_prefix(option).unwrap_or_default();
                if option.starts_with("--") { value.starts_with('=') } else { value.len() > 3 }
            });
            let quoted = quote(argument);
            let mark = if quoted.starts_with('\'') { "'" } else { "" };
            words.push(match attached {
                _ if self.is_content(command, argument) => MASK.to_owned(),
                _ if is_value && !argument.starts_with("--") => MASK.to_owned(),
                Some(option) => format!("{mark}{option}{MASK}{mark}"),
                None => format!("{mark}{}{mark}", self.path(&quoted[mark.len()..quoted.len() - mark.len()])),
            });
            value_follows = options().any(|option| option == argument) || introduces_value(argument);
        }
        words.extend((command.arguments.len() > MAX_WORDS).then(|| MASK.to_owned()));
        words.join(" ")
    }

    /// Like [`Self::command`], for a line that a finding is about.
    pub fn line(&self, line: &str) -> String {
        self.command_of(line).map_or_else(|| masked(line), |command| self.command(command))
    }

    /// Whether masking the line leaves out more than credentials.
    pub fn drops_content_of(&self, line: &str) -> bool {
        self.command_of(line).is_some_and(|command| {
            command.arguments.len() > MAX_WORDS
                || command.arguments.iter().any(|word| self.is_content(command, word))
        })
    }

    /// The project and the home stay as they are, however they look.
    pub fn path(&self, text: &str) -> String {
        let known = [Some(self.context.project.root.as_str()), self.context.places.home.as_deref()];
        let start = known.into_iter().flatten().find(|top| path::is_within(text, top)).unwrap_or_default();
        text.strip_prefix(start).map_or_else(|| masked(text), |rest| format!("{start}{}", masked(rest)))
    }

    fn command_of(&self, line: &str) -> Option<&Command> {
        self.commands.iter().find(|command| line.contains(&command.program) && command.line() == line)
    }

    fn is_content(&self, command: &Command, word: &str) -> bool {
        // A short input, such as `y`, is in many words by chance.
        let quotes = |input: &&str| word == *input || (input.len() >= 8 && word.contains(input));
        PRINTERS.contains(&command.program.as_str())
            || word.len() > MAX_WORD_BYTES
            || word.contains('\n')
            || self.inputs.iter().any(quotes)
    }
}
