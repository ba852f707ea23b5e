//! A command as the tool that does the work sees it, and the patterns that match its words.

use hookward_sdk::{Arguments, Command, Syntax, glob, path};

/// Programs that start a tool named among their words, and those tools.
const LAUNCHERS: &[(&str, &str)] = &[
    ("python*", "manage.py django alembic flask"),
    ("php", "artisan console"),
    ("ruby bundle spring", "rails rake"),
    (
        "node npm pnpm yarn bun",
        "prisma sequelize sequelize-cli typeorm typeorm-ts-node-commonjs typeorm-ts-node-esm knex mikro-orm \
         drizzle-kit supabase wrangler cdk aws-cdk cdktf serverless sls sst vercel firebase",
    ),
    ("dotnet", "ef"),
    ("cargo", "sqlx"),
    ("k3s microk8s minikube", "kubectl"),
];

/// Words that may stand between a launcher and its tool.
const LAUNCHING: &str = "exec run dlx x workspace spring";

const REHEARSALS: &str = "--help -help --usage --dry-run -dry-run --dryrun --dry_run --preview-only \
                          --pretend --what-if --dump-sql --generate-cli-skeleton";

/// Whether `name` is in a list with spaces between its entries, in any letter case.
pub fn is_listed(list: &str, name: &str) -> bool {
    // `split` costs several times the fuel, and this runs for every table row and SQL word.
    let (mut list, name) = (list.as_bytes(), name.as_bytes());
    let mut unmatched = Some(name);
    while let [byte, rest @ ..] = list {
        unmatched = match (*byte, unmatched) {
            (b' ', Some([])) => return true,
            (b' ', _) => Some(name),
            (byte, Some([next, after @ ..])) if byte | 0x20 == *next | 0x20 => Some(after),
            _ => None,
        };
        list = rest;
    }
    matches!(unmatched, Some([]))
}

pub struct Call<'a> {
    pub program: &'a str,
    pub words: &'a [String],
    flags: Arguments<'a>,
    operands: Vec<Operand>,
}

struct Operand {
    lowercase: String,
    /// It follows an option, so it may be only that option's value.
    may_be_value: bool,
}

impl<'a> Call<'a> {
    pub fn of(command: &'a Command) -> Self {
        let own = (command.program(), command.arguments());
        let (program, words) = launched(own.0, own.1).unwrap_or(own);
        // A `--` here only ends a launcher's options.
        let words = if words.first().is_some_and(|word| word == "--") { &words[1..] } else { words };
        let operands = operands(words)
            .map(|(at, may_be_value)| Operand { lowercase: words[at].to_ascii_lowercase(), may_be_value })
            .collect();
        // Otherwise pg_restore's `-Fc` and `-Ualice` would hold a `-c`.
        Self { program, words, flags: Syntax::with_values("-F -U").parse(words), operands }
    }

    /// Whether it only asks for help, or shows what it would do.
    pub fn is_rehearsal(&self) -> bool {
        // Before a value, `-h` names a host.
        let rehearses = |word: &String| {
            let (flag, value) = word.split_once('=').unwrap_or((word, ""));
            is_listed(REHEARSALS, flag) && !is_listed("false none", value)
        };
        self.words.iter().filter(|word| word.starts_with('-')).any(rehearses)
            || self.words.last().is_some_and(|word| word == "-h")
            || self.words.first().is_some_and(|word| word == "help")
    }

    /// Whether a flag is given, and not switched off by its value.
    pub fn has_flag(&self, flag: &str) -> bool {
        self.flags.has_flag(flag) && !matches!(self.flags.flag_value(flag), Some("false" | "none"))
    }

    /// Whether the words fit a pattern, whose parts have spaces between them and `|` between alternatives.
    ///
    /// `-x` must be given, and `!-x` must not be. The other parts are globs for the first operands, in
    /// order and in lower case. `**` is any number of operands, and `WILDCARD` is one with a `*` in it.
    /// An operand that follows an option may be passed over, so no program's options need be known.
    pub fn fits(&self, pattern: &str) -> bool {
        let any_flag = |flags: &str| flags.split('|').any(|flag| self.has_flag(flag));
        // For each position, whether the parts so far can end just before that operand.
        let mut reached = vec![false; self.operands.len() + 1];
        reached[0] = true;
        for part in pattern.split(' ') {
            let holds = match part.strip_prefix('!') {
                Some(flags) => !any_flag(flags),
                None if part.starts_with('-') => any_flag(part),
                None => self.advance(part, &mut reached),
            };
            if !holds {
                return false;
            }
        }
        true
    }

    fn advance(&self, part: &str, reached: &mut [bool]) -> bool {
        let (mut here, mut matched) = (false, false);
        for (at, slot) in reached.iter_mut().enumerate() {
            here |= *slot;
            *slot = if part == "**" { here } else { matched };
            let Some(Operand { lowercase, may_be_value }) = self.operands.get(at) else { break };
            matched = here
                && match part {
                    "WILDCARD" => lowercase.contains('*'),
                    _ => part.split('|').any(|glob| glob::matches(glob, lowercase)),
                };
            here &= part == "**" || *may_be_value;
        }
        reached.contains(&true)
    }
}

/// The position of each word that is no option, and whether it may be an option's value.
fn operands(words: &[String]) -> impl Iterator<Item = (usize, bool)> {
    let may_take_value = |word: &String| word.starts_with('-') && !word.contains('=');
    (0..words.len())
        .filter(|&at| !words[at].starts_with('-'))
        .map(move |at| (at, words[..at].last().is_some_and(may_take_value)))
}

/// The tool that a launcher starts, with its words.
fn launched<'a>(program: &str, words: &'a [String]) -> Option<(&'a str, &'a [String])> {
    let (_, tools) =
        LAUNCHERS.iter().find(|(names, _)| names.split(' ').any(|name| glob::matches(name, program)))?;
    for (at, may_be_value) in operands(words) {
        let name = path::file_name(&words[at]).split('@').next()?;
        if is_listed(tools, name) {
            return Some((name, &words[at + 1..]));
        }
        let names_workspace = words[..at].last().is_some_and(|word| word == "workspace");
        if !may_be_value && !names_workspace && !is_listed(LAUNCHING, name) {
            break;
        }
    }
    None
}

pub fn launchers() -> impl Iterator<Item = &'static str> {
    LAUNCHERS.iter().map(|&(names, _)| names)
}
