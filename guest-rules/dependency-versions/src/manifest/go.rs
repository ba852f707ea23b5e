//! `go.mod`.

use std::collections::BTreeSet;

use super::Parsed;
use crate::dependency::Ecosystem::Go;
use crate::dependency::{Dependency, Wanted};

pub fn parse(text: &str) -> Parsed {
    let (mut dependencies, mut local, mut block) = (Vec::new(), BTreeSet::new(), None);
    let text = text.replace('(', " ( ").replace(')', " ) ").replace("=>", " => ");
    for (index, line) in text.lines().enumerate() {
        let code = line.split("//").next().unwrap_or(line).split_ascii_whitespace();
        let words: Vec<&str> =
            block.into_iter().chain(code.map(|word| word.trim_matches(['"', '`']))).collect();
        match words[..] {
            [directive, "("] => block = Some(directive),
            [_, ")"] | [_, "(", ")"] => block = None,
            ["require", module, version] | ["replace", .., "=>", module, version] if !is_path(module) => {
                dependencies.push(dependency(module, version));
            }
            ["replace", module, ref rest @ ..] if rest.contains(&"=>") => _ = local.insert(module),
            [directive @ ("require" | "replace"), _, ..] => {
                return Err(format!("line {} is not a valid `{directive}`", index + 1));
            }
            _ => {}
        }
    }
    if let Some(directive) = block {
        return Err(format!("a `{directive} (` is never closed"));
    }
    dependencies.retain(|dependency| !local.contains(dependency.name.as_str()));
    Ok(dependencies.into())
}

pub fn is_path(module: &str) -> bool {
    module.starts_with(['.', '/'])
}

pub fn dependency(module: &str, query: &str) -> Dependency {
    let wanted = match Wanted::range(query) {
        _ if matches!(query, "latest" | "upgrade" | "patch") => Wanted::Latest,
        // Without its `v`, it is a commit or a branch.
        Wanted::Version(version) if !version.starts_with('v') && !version.contains('.') => {
            Wanted::Other(version)
        }
        wanted => wanted,
    };
    Dependency::new(Go, module, wanted)
}
