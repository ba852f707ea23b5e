//! Evaluates code over nREPL, and judges what comes back.

use hookward_sdk::connect::Connection;

use crate::attempt::Attempt;
use crate::bencode::Reader;
use crate::output::Output;

/// How much of the end of a value, or of the printed output, is searched for a summary.
const SUMMARY_WINDOW: usize = 64 << 10;
const TESTS_FAIL: &str = "has failing tests";

#[derive(Default)]
struct Evaluation {
    output: Output,
    fault: Option<&'static str>,
    has_value: bool,
    is_over: bool,
}

pub fn eval(repl: &Connection, code: &str) -> Attempt {
    let mut evaluation = Evaluation::default();
    let how = match evaluation.run(repl, code) {
        Err(cause) => format!("got no result from the server ({cause})"),
        Ok(()) => match evaluation.fault {
            Some(fault) => fault.to_owned(),
            None if !evaluation.has_value => "gave no value".to_owned(),
            // The code may drop the summary that `run-tests` returns.
            None if end_of(&evaluation.output.stdout).lines().any(is_failing_report) => TESTS_FAIL.to_owned(),
            None => return Attempt::Passed,
        },
    };
    Attempt::Failed(how, evaluation.output)
}

impl Evaluation {
    fn run(&mut self, repl: &Connection, code: &str) -> Result<(), String> {
        let request = format!("d4:code{}:{code}2:id1:12:op4:evale", code.len());
        repl.send(request.as_bytes()).map_err(|error| error.message)?;
        let mut reader = Reader::new(|| repl.receive().map_err(|error| error.message));
        while !self.is_over {
            reader.message(|key, text| self.take(key, &text))?;
        }
        Ok(())
    }

    fn take(&mut self, key: &[u8], text: &[u8]) {
        let mut fault = None;
        match (key, text) {
            (b"out", _) => self.output.stdout.extend_from_slice(text),
            (b"err", _) => self.output.stderr.extend_from_slice(text),
            (b"value", _) => {
                self.has_value = true;
                self.output.stdout.extend([b"\n=> ", text, b"\n"].concat());
                if text == b"false" {
                    fault = Some("returned false");
                } else if is_failing_summary(&end_of(text)) {
                    fault = Some(TESTS_FAIL);
                }
            }
            (b"ex", _) | (b"status", b"eval-error") => fault = Some("threw an exception"),
            (b"status", b"error") => fault = Some("was refused by the server"),
            (b"status", b"interrupted") => fault = Some("was interrupted"),
            (b"status", b"need-input") => (fault, self.is_over) = (Some("waits for input"), true),
            (b"status", b"done") => self.is_over = true,
            _ => {}
        }
        self.fault = self.fault.or(fault);
    }
}

fn end_of(text: &[u8]) -> std::borrow::Cow<'_, str> {
    String::from_utf8_lossy(&text[text.len().saturating_sub(SUMMARY_WINDOW)..])
}

/// `{:test 2, :pass 1, :fail 1, :error 0, :type :summary}`, also within a larger value.
fn is_failing_summary(value: &str) -> bool {
    let counts_some = |key| value.split(key).skip(1).any(is_positive);
    value.contains(":fail ") && value.contains(":error ") && (counts_some(":fail ") || counts_some(":error "))
}

/// `1 failures, 0 errors.`
fn is_failing_report(line: &str) -> bool {
    let counts = line.strip_suffix(" errors.").and_then(|line| line.split_once(" failures, "));
    counts.is_some_and(|(failures, errors)| is_positive(failures) || is_positive(errors))
}

fn is_positive(number: &str) -> bool {
    matches!(number.as_bytes(), [b'1'..=b'9', ..])
}
