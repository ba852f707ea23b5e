//! The files that git's subcommands touch in the work tree, and the commands that they run.

use std::path::Path;

use super::Options;
use super::find::found;
use super::usage::relative_paths;
use crate::event::{Access, git};
use crate::shell::flow::Outcome;
use crate::shell::invoke::Call;
use crate::shell::reader::{Place, Reader};
use crate::shell::text::{Text, UNKNOWN_TEXT};

impl Reader<'_> {
    pub fn git(&mut self, call: &Call) -> Outcome {
        let global =
            Options::leading(call.arguments(), "-C -c --config-env --git-dir --namespace --work-tree");
        let mut call = call.clone();
        for directory in global.values("-C") {
            call.place = call.place.within(directory);
            self.spend(call.place.cwd.len());
        }
        if let Some(command) = call.place.command {
            self.actions.commands[command].cwd = call.place.cwd.clone();
        }
        let Some((subcommand, arguments)) = global.operands.split_first() else {
            return call.prints_unknown();
        };
        let alias = format!("alias.{}=", &**subcommand);
        if let Some(code) = global.values("-c").find_map(|setting| setting.strip_prefix(&alias)) {
            let code = code.strip_prefix('!').map_or_else(|| format!("git {code}"), str::to_owned);
            let code = Text::from(format!("{code} \"$@\"").as_str());
            return self.spawn_shell(&call, &code, &global.operands);
        }
        let output = self.git_subcommand(&call, subcommand, arguments);
        Outcome::printing(call.prints(output.unwrap_or_else(Text::unknown)))
    }

    /// Returns what the subcommand prints, if that is known.
    fn git_subcommand(&mut self, call: &Call, subcommand: &str, arguments: &[Text]) -> Option<Text> {
        let place = &call.place;
        let options = |valued| Options::anywhere(arguments, valued);
        match subcommand {
            "rev-parse" if matches!(arguments, [only] if &**only == "--show-toplevel") => {
                return Some(Text::from(top_level(place)?).line());
            }
            "ls-files" => return Some(tracked_files(&options("-x -X --exclude --format"))),
            "diff" | "grep" if options("").has("-l --name-only") => return Some(relative_paths()),
            "diff" if options("").has("--no-index") => {
                options("").operands.iter().for_each(|file| drop(self.read_operand(call, file)));
            }
            "show" | "cat-file" | "diff" | "log" | "whatchanged" | "blame" | "annotate" | "grep" => {
                self.git_show(place, subcommand, &options("-e -G -L -n -S --author --grep --since --until"));
            }
            "archive" => {
                let options = options("-o --format --output --prefix --remote");
                options
                    .operands
                    .iter()
                    .skip(1)
                    .for_each(|path| _ = self.touch(place, Access::Read, path, false));
            }
            "checkout" | "restore" => {
                self.git_restore(call, subcommand, &options("-b -B -s --orphan --source"))
            }
            "rm" => {
                let options = Some(options("")).filter(|it| !it.has("-h -n --cached --dry-run --help"))?;
                for path in &options.operands {
                    self.touch(place, Access::Delete, path, options.has("-r"));
                }
            }
            "mv" if !options("").has("-n --dry-run") => {
                self.transfer(call, &options(""), Some(Access::Move), false, false);
            }
            "apply" | "am" => {
                let options = options("-C -p --directory --exclude --include");
                let only_looks =
                    options.has("--cached --check --numstat --stat --summary") && !options.has("--apply");
                let strip = options.value("-p").and_then(|count| count.parse().ok());
                let within = place.within(options.value("--directory").map_or(".", |directory| directory));
                let stdin = [Text::from("-")];
                let patches = if options.operands.is_empty() { &stdin[..] } else { &options.operands };
                for patch in patches.iter().filter(|_| !only_looks) {
                    let text = self.read_operand(call, patch);
                    self.apply_patch(&within, &text, strip);
                }
            }
            "submodule" => {
                let code =
                    arguments.iter().position(|word| &**word == "foreach").map(|at| &arguments[at + 1..])?;
                let inside =
                    Call { place: place.within(&format!("./{}", &*Text::unknown())), ..call.clone() };
                self.spawn_shell(&inside, &Text::join(&Options::leading(code, "").operands, " "), &[]);
            }
            "rebase" => options("-x --exec")
                .values("-x --exec")
                .for_each(|code| drop(self.spawn_shell(call, code, &[]))),
            "bisect" if arguments.first().is_some_and(|first| &**first == "run") => {
                self.spawn(call.with_words(arguments[1..].to_vec()));
            }
            _ => {}
        }
        None
    }

    /// Lists the files whose content, in any revision, is printed.
    fn git_show(&mut self, place: &Place, subcommand: &str, options: &Options) {
        let prints_paths = match subcommand {
            "cat-file" if options.has("-e -s -t") => return,
            "blame" | "annotate" => true,
            "grep" => !options.has("-c -L -q --count --quiet"),
            _ if options.has("-p -u -U --patch --unified") => true,
            "log" | "whatchanged" => false,
            _ => !options
                .has("-s --check --name-only --name-status --no-patch --numstat --quiet --shortstat --stat"),
        };
        let is_pattern = subcommand == "grep" && !options.has("-e") && options.dashes != Some(0);
        for (position, word) in options.operands.iter().enumerate().skip(usize::from(is_pattern)) {
            let is_revision = options.dashes.is_none_or(|dashes| position < dashes);
            // `REVISION:PATH` starts at the top of the work tree, unless with a dot.
            if let Some((_, path)) = word.rsplit_once(':').filter(|_| is_revision) {
                let is_relative = path.starts_with("./") || path.starts_with("../");
                let top = if is_relative { None } else { top_level(place) };
                self.touch(&place.within(top.unwrap_or(".")), Access::Read, &word.derive(path), false);
            } else if prints_paths && !word.starts_with(':') && is_path(place, options, position) {
                self.touch(place, Access::Read, word, false);
            }
        }
    }

    fn git_restore(&mut self, call: &Call, subcommand: &str, options: &Options) {
        let only_index = options.has("-S --staged") && !options.has("-W --worktree");
        if only_index || options.has("-b -B -h --help --orphan") {
            return;
        }
        for (position, path) in options.operands.iter().enumerate() {
            if subcommand == "restore" || is_path(&call.place, options, position) {
                self.touch(&call.place, Access::Write, path, call.place.is_directory(path));
            }
        }
    }
}

/// An operand that is not on the disk, and does not follow `--`, is a branch or a commit.
fn is_path(place: &Place, options: &Options, position: usize) -> bool {
    let word = &options.operands[position];
    match options.dashes {
        Some(dashes) => position >= dashes,
        None => word.origin.is_some() || place.file(Access::Read, word).exists(),
    }
}

fn top_level(place: &Place) -> Option<&str> {
    let cwd = Some(&*place.cwd).filter(|cwd| !place.remote && !cwd.contains(UNKNOWN_TEXT))?;
    git::top_level(Path::new(cwd))?.to_str()
}

/// What `git ls-files` prints. With nothing to select by, that is all that is worth keeping here.
fn tracked_files(options: &Options) -> Text {
    let selects = options
        .has("-d -i -k -m -o -u --deleted --ignored --killed --modified --others --unmerged")
        || options.operands.iter().any(|path| !matches!(&**path, "." | "./" | "*"));
    if selects { relative_paths() } else { found(&".".into(), false, &[]).piece(UNKNOWN_TEXT).line() }
}
