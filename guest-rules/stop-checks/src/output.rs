//! The useful end of what a check wrote.

/// How much of a stream's end is looked at.
const WINDOW: usize = 32 << 10;
const MAX_LINE_BYTES: usize = 500;
/// The host marks each line as the rule's.
const LINE_MARK_BYTES: usize = 5;

#[derive(Default)]
pub struct Output {
    pub stdout: Vec<u8>,
    pub stderr: Vec<u8>,
}

impl Output {
    /// Both ends in about `room` bytes. A stream gets half, and what the other leaves.
    pub fn end(&self, room: usize) -> String {
        let (stdout, stderr) = (last_lines(&self.stdout), last_lines(&self.stderr));
        let stderr_needs: usize = stderr.iter().map(|line| line.len() + LINE_MARK_BYTES).sum();
        let (first, used) = section("stdout", &stdout, room - stderr_needs.min(room / 2));
        first + &section("stderr", &stderr, room - used).0
    }
}

/// As many of the last lines as fit, and the room that they take.
fn section(title: &str, lines: &[String], room: usize) -> (String, usize) {
    let (mut start, mut used) = (lines.len(), 0);
    while start > 0 && used + lines[start - 1].len() + LINE_MARK_BYTES <= room {
        start -= 1;
        used += lines[start].len() + LINE_MARK_BYTES;
    }
    let text = match start {
        _ if used == 0 => String::new(),
        0 => format!("\n{title}:\n{}", lines.join("\n")),
        _ => format!("\nThe end of {title}:\n{}", lines[start..].join("\n")),
    };
    (text, used)
}

/// The lines as a terminal would leave them, without blank ones, and with long ones cut in the middle.
fn last_lines(stream: &[u8]) -> Vec<String> {
    let text = String::from_utf8_lossy(&stream[stream.len().saturating_sub(WINDOW)..]);
    let shown = |line: &str| {
        let line = without_colours(line.trim_end().rsplit('\r').next()?);
        if line.len() <= MAX_LINE_BYTES {
            return (!line.trim().is_empty()).then_some(line);
        }
        let [head, tail] =
            [MAX_LINE_BYTES / 2, line.len() - MAX_LINE_BYTES / 2].map(|at| line.floor_char_boundary(at));
        Some(format!("{} ... {}", &line[..head], &line[tail..]))
    };
    text.split('\n').filter_map(shown).collect()
}

fn without_colours(line: &str) -> String {
    let mut pieces = line.split("\x1b[");
    let mut plain = pieces.next().unwrap_or_default().to_owned();
    plain.extend(pieces.filter_map(|piece| Some(piece.split_once(|c| matches!(c, '@'..='~'))?.1)));
    plain
}
