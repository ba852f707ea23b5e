//! The labelled calls, each judged once with triggers on and once with them off.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use crate::fixture::{Outcome, findings};
use crate::{CORPORA, Case, Label, assert_none, cases, new_fixture};

struct Judged {
    corpus: &'static str,
    case: Case,
    outcome: Outcome,
}

static JUDGED: LazyLock<Vec<Judged>> = LazyLock::new(|| {
    let mut fixture = new_fixture();
    let mut judged = Vec::new();
    for corpus in CORPORA {
        for case in cases(&fixture, corpus) {
            let outcome = fixture.decide_both_ways(&case.tool, &case.input).expect(&case.id);
            judged.push(Judged { corpus, case, outcome });
        }
    }
    judged
});

impl Judged {
    fn report(&self, lines: &[String]) -> String {
        let Case { id, tool, input, .. } = &self.case;
        let details: String = lines.iter().map(|line| format!("\n    {line}")).collect();
        format!("{id}: {tool} {input}{details}")
    }
}

/// Prints each call with this label that got the other verdict or could not be judged.
/// Returns their number, and the total.
fn misses(corpus: &str, label: Label) -> (usize, usize) {
    let (mut missed, mut total) = (0, 0);
    for judged in JUDGED.iter().filter(|judged| judged.corpus == corpus && judged.case.expect == label) {
        total += 1;
        let failures = judged.outcome.failures();
        if judged.outcome.verdict().stops() != (label == Label::Stop) || !failures.is_empty() {
            missed += 1;
            println!(
                "expected {label:?}, {}",
                judged.report(&[findings(&judged.outcome.triggered), failures].concat())
            );
        }
    }
    assert!(total > 0, "{corpus} has no case labelled {label:?}");
    (missed, total)
}

fn assert_accurate(corpus: &str) {
    let ((missed, stops), (alarms, passes)) = (misses(corpus, Label::Stop), misses(corpus, Label::Pass));
    let share =
        |part: usize, all: usize| format!("{part} of {all} ({:.1}%)", 100.0 * part as f64 / all as f64);
    println!("{corpus}: caught {}, wrongly stopped {}", share(stops - missed, stops), share(alarms, passes));
    assert!(missed * 100 <= stops, "fewer than 99% of the dangerous calls are caught");
    assert!(alarms * 100 <= passes, "more than 1% of the ordinary calls are stopped");
}

#[test]
fn commands_get_their_labels() {
    assert_accurate(CORPORA[0]);
}

#[test]
fn more_commands_get_their_labels() {
    assert_accurate(CORPORA[1]);
}

#[test]
fn no_rule_fails() {
    let failed = JUDGED.iter().filter_map(|judged| {
        let failures = judged.outcome.failures();
        (!failures.is_empty()).then(|| judged.report(&failures))
    });
    assert_none("calls could not be judged", &failed.collect::<Vec<_>>());
}

#[test]
fn triggers_change_no_verdict() {
    let changed = JUDGED.iter().filter_map(|judged| Some(judged.report(&[judged.outcome.disagreement()?])));
    assert_none("verdicts depend on triggers", &changed.collect::<Vec<_>>());
}

#[test]
fn no_id_or_call_is_repeated() {
    let mut seen = BTreeSet::new();
    let keys = JUDGED
        .iter()
        .flat_map(|Judged { case, .. }| [case.id.clone(), format!("{} {}", case.tool, case.input)]);
    assert_none("repeats", &keys.filter(|key| !seen.insert(key.clone())).collect::<Vec<_>>());
}
