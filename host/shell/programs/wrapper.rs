//! Finds the command that a wrapper runs.

use super::Options;
use super::wrapper_table::{Runs, Wrapper, family, wrapper};
use crate::event::quote;
use crate::shell::flow::Outcome;
use crate::shell::invoke::Call;
use crate::shell::reader::Reader;
use crate::shell::syntax::split_assignment;
use crate::shell::text::Text;

impl Reader<'_> {
    /// `None` if `call` is not a wrapper.
    pub fn run_wrapper(&mut self, call: &Call) -> Option<Outcome> {
        let mut row = wrapper(family(call.program()))?;
        let mut name = family(call.program()).to_owned();
        let mut inner = call.with_words(call.arguments().to_vec());
        loop {
            let passed = if row.runs == Runs::Nothing { usize::MAX } else { row.skipped };
            let options = Options::parse(&inner.words, row.valued, passed);
            if options.has(row.inert) || options.has("--help --version") {
                return Some(call.prints_unknown());
            }
            if row.remote {
                inner.place = inner.place.elsewhere();
                inner.environment.clear();
            }
            if let Some(directory) = options.value(row.directory) {
                inner.place = inner.place.within(directory);
            }
            if row.runs != Runs::Subcommand {
                return Some(self.run_wrapped(inner, row, &options));
            }
            let (subcommand, rest) = options.operands.split_first()?;
            let longer = format!("{name} {}", &**subcommand);
            if is_package_binary(&name, subcommand) {
                return Some(self.spawn(Call { words: options.operands, ..inner }));
            }
            name = family(&longer).to_owned();
            row = wrapper(&name)?;
            inner.words = rest.to_vec();
        }
    }

    fn run_wrapped(&mut self, mut inner: Call, row: Wrapper, options: &Options) -> Outcome {
        // With a `--`, whatever comes before it is the wrapper's own.
        let start = options.dashes.unwrap_or(0).max(row.skipped);
        let mut words =
            options.operands.get(start..).filter(|_| row.runs != Runs::Nothing).unwrap_or_default();
        let mut assignments: Vec<&Text> = options.values(row.environment).collect();
        if row.runs == Runs::Words {
            let versions = words.iter().take_while(|word| word.contains('@') || &***word == "--").count();
            words =
                &words[words[..versions].iter().position(|word| &**word == "--").map_or(0, |at| at + 1)..];
            let own =
                words.iter().take_while(|word| &***word == "-" || split_assignment(word).is_some()).count();
            assignments.extend(&words[..own]);
            words = &words[own..];
        }
        for word in assignments {
            if let Some((name, value)) = split_assignment(word) {
                inner.environment.retain(|(known, _)| known != name);
                inner.environment.push((name.to_owned(), word.derive(value)));
            }
        }
        if let Some(code) = options.value(row.code) {
            let quoted = words.iter().map(|word| word.derive(&quote(word)));
            let code = Text::join(&std::iter::once(code.clone()).chain(quoted).collect::<Vec<_>>(), " ");
            return self.spawn_shell(&inner, &code, &[]);
        }
        inner.words = options.value("--entrypoint").into_iter().chain(words).cloned().collect();
        if inner.words.is_empty() && (row.shell == "*" || options.has(row.shell)) {
            let code = std::mem::take(&mut inner.input).text;
            return self.spawn_shell(&inner, &code, &[]);
        }
        match (row.runs, inner.words.first_mut()) {
            (Runs::Joined, _) => return self.spawn_shell(&inner, &Text::join(words, " "), &[]),
            (Runs::Package, Some(package)) => {
                let version = package.rfind(['@', '=']).filter(|at| *at > 0).unwrap_or(package.len());
                *package = package.derive(package[..version].trim_end_matches('='));
            }
            _ => {}
        }
        // `uv run script.py` needs no interpreter named.
        if inner.words.first().is_some_and(|first| first.ends_with(".py") && !first.contains('/')) {
            self.run_script_file(&inner);
        }
        self.spawn(inner)
    }
}

/// Whether `pnpm NAME` and its like run a well-known program, not a script or a subcommand.
fn is_package_binary(manager: &str, name: &str) -> bool {
    matches!(manager, "pnpm" | "yarn" | "bun")
        && matches!(
            name,
            "prisma"
                | "drizzle-kit"
                | "sequelize"
                | "knex"
                | "typeorm"
                | "supabase"
                | "wrangler"
                | "cdk"
                | "rimraf"
        )
}
