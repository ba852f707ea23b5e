//! Printing. Everything goes through here, so that no rule's or payload's text can steer a terminal.

use std::io::{ErrorKind, Write};

use anyhow::Result;
use serde::Serialize;

use crate::text::harmless;

pub fn print(text: &str) -> Result<()> {
    write(&harmless(text, usize::MAX))
}

pub fn print_json(value: &impl Serialize) -> Result<()> {
    // JSON escapes only the first 32 control characters by itself.
    let escape = |c: char| match c {
        '\u{7f}'..='\u{9f}' => format!("\\u{:04x}", u32::from(c)),
        _ => c.to_string(),
    };
    write(&format!("{}\n", serde_json::to_string_pretty(value)?.chars().map(escape).collect::<String>()))
}

fn write(text: &str) -> Result<()> {
    let mut stdout = std::io::stdout().lock();
    match stdout.write_all(text.as_bytes()).and_then(|()| stdout.flush()) {
        // The reader, such as `head`, has had enough.
        Err(error) if error.kind() == ErrorKind::BrokenPipe => Ok(()),
        result => Ok(result?),
    }
}

/// Rows as aligned columns, each line led by `indent`.
pub fn table<const COLUMNS: usize>(indent: &str, rows: &[[String; COLUMNS]]) -> String {
    const WIDEST: usize = 48;
    let width =
        |column: usize| rows.iter().map(|row| row[column].chars().count()).max().unwrap_or(0).min(WIDEST);
    let widths: [usize; COLUMNS] = std::array::from_fn(width);
    let line = |row: &[String; COLUMNS]| {
        let cells =
            row.iter().zip(widths).map(|(cell, width)| format!("{:width$}", cell.replace('\n', "\\n")));
        format!("{indent}{}\n", cells.collect::<Vec<_>>().join("  ").trim_end())
    };
    rows.iter().map(line).collect()
}

pub fn print_error(line: &str) {
    let _ = writeln!(std::io::stderr(), "{}", harmless(line, 8000));
}
