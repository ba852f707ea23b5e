//! The packages that a command would install. One that installs from a lock file names none.

mod read;
mod table;

use hookward_sdk::{Command, Event, Syntax, lists, unknown};

use crate::dependency::Dependency;
use read::Install;

pub fn packages(event: &Event, command: &Command) -> Vec<Dependency> {
    named_by(event, command).unwrap_or_default()
}

fn named_by(event: &Event, command: &Command) -> Option<Vec<Dependency>> {
    let (program, words) = unwrapped(command)?;
    let manager = table::MANAGERS.iter().find(|manager| lists(manager.programs, program))?;
    // A toolchain, as in `cargo +nightly add`.
    let words = &words[usize::from(words.first()?.starts_with('+'))..];
    let options = Syntax::with_values(manager.valued).parse(words);
    if options.has_flag("--help --dry-run") {
        return None;
    }
    let operands = options.operands();
    let (leading, read) = manager.commands.iter().find(|(leading, _)| {
        leading.len() <= operands.len()
            && leading.iter().zip(operands).all(|(aliases, word)| *aliases == "*" || lists(aliases, word))
    })?;
    let mut found =
        read(&Install { event, command, options: &options, operands: &operands[leading.len()..] });
    let sets_registry = |(name, _): &(String, String)| {
        let name = name.to_ascii_uppercase();
        ["REGISTRY", "INDEX", "GOPROXY", "GOPRIVATE"].iter().any(|part| name.contains(part))
    };
    if options.has_flag(manager.registry) || command.assignments().iter().any(sets_registry) {
        found.iter_mut().for_each(|dependency| dependency.own_registry = true);
    }
    Some(found)
}

/// The program that does the work, and its words: `pip` for `python3 -m pip`.
fn unwrapped(command: &Command) -> Option<(&str, &[String])> {
    let program = plain_name(command.program());
    if program == "corepack" {
        let (program, words) = command.arguments().split_first()?;
        return Some((plain_name(program), words));
    }
    if !lists("python py pypy", program) && !unknown::is_in(program) {
        return Some((program, command.arguments()));
    }
    let mut words = command.arguments().iter();
    loop {
        let option = words.next()?.strip_prefix('-')?;
        match option.split_once('m') {
            _ if lists("W X", option) => _ = words.next(),
            _ if option.starts_with(['W', 'X', '-']) => {}
            Some((_, "")) => return Some((words.next()?, words.as_slice())),
            Some((_, module)) => return Some((module, words.as_slice())),
            None => {}
        }
    }
}

/// `pip` for `pip3.12`, `pnpm` for `pnpm@9`, and `npm` for `npm.cmd`.
fn plain_name(program: &str) -> &str {
    program.split(|c: char| c.is_ascii_digit() || c == '.' || c == '@').next().unwrap_or(program)
}
