//! The journal's files: private JSON lines, which many hooks append to at once.

use std::fs::OpenOptions;
use std::io::{self, ErrorKind, Seek, Write};
use std::os::unix::fs::FileExt;
use std::path::{Path, PathBuf};

use crate::stored::{self, Lock};

/// Past this size, `journal.jsonl` becomes `journal.1.jsonl`, which becomes `journal.2.jsonl`.
const ROTATE_AT_BYTES: u64 = 64 << 20;
/// Enough for a million lines that each name a rule.
const OLDER_FILES: usize = 8;

/// The file that is written to, and then the older ones.
pub fn newest_first(path: &Path) -> impl Iterator<Item = PathBuf> {
    let older = (1..=OLDER_FILES).map(|age| path.with_extension(format!("{age}.jsonl")));
    std::iter::once(path.to_owned()).chain(older)
}

pub fn append(path: &Path, line: &[u8]) -> io::Result<()> {
    let mut file = stored::create(path, OpenOptions::new().read(true).append(true))?;
    // One write in append mode keeps the line whole beside other hooks.
    file.write_all(line)?;
    let end = file.stream_position()?;
    let mut before = [b'\n'];
    if let Some(offset) = end.checked_sub(line.len() as u64 + 1) {
        file.read_exact_at(&mut before, offset)?;
    }
    if before != [b'\n'] {
        // A full disk tore the line before, and this one has run into it.
        file.write_all(line)?;
    }
    if end > ROTATE_AT_BYTES { rotate(path) } else { Ok(()) }
}

fn rotate(path: &Path) -> io::Result<()> {
    let _lock = Lock::acquire(path)?;
    if !path.metadata().is_ok_and(|current| current.len() > ROTATE_AT_BYTES) {
        return Ok(());
    }
    for pair in newest_first(path).collect::<Vec<_>>().windows(2).rev() {
        match std::fs::rename(&pair[0], &pair[1]) {
            Err(error) if error.kind() != ErrorKind::NotFound => return Err(error),
            _ => {}
        }
    }
    Ok(())
}
