//! Works out which commands a shell line would run and which files they touch, without running it.

use crate::event::Actions;

/// Where a shell line starts. Every path is absolute.
#[derive(Debug, Clone, Copy)]
pub struct Scope<'a> {
    pub cwd: &'a str,
    pub home: Option<&'a str>,
    /// Where `mktemp` and `$TMPDIR` lead.
    pub temp: &'a str,
}

/// Reads `script` as bash would. A script past one of the reader's limits is an error.
pub fn read(_script: &str, _scope: Scope<'_>) -> anyhow::Result<Actions> {
    anyhow::bail!("shell commands cannot be read yet")
}
