//! A quick run of each fuzz target, on seeded mutations.

mod targets;

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::Path;

use fastrand::Rng;
use targets::{Guards, TARGETS, WORDS};

const ROUNDS: usize = 1500;

fn mutation(seeds: &[Vec<u8>], random: &mut Rng) -> Vec<u8> {
    let mut input = random.choice(seeds).unwrap().clone();
    for _ in 0..random.usize(1..5) {
        let start = random.usize(..=input.len());
        let end = random.usize(start..=input.len().min(start + 12));
        let other = random.choice(seeds).unwrap();
        let replacement = match random.u8(..5) {
            0 => Vec::new(),
            1 => vec![random.u8(..)],
            2 => input[start..end].repeat(random.usize(2..60)),
            3 => other[random.usize(..=other.len())..].iter().take(40).copied().collect(),
            _ => random.choice(WORDS).unwrap().into(),
        };
        input.splice(start..end, replacement);
    }
    input
}

#[test]
fn every_target_holds() {
    let checkout = Path::new(env!("CARGO_MANIFEST_DIR"));
    let cache = Path::new(env!("CARGO_TARGET_TMPDIR")).join("cache/hookward");
    let mut guards = Guards::new(checkout, env!("CARGO_BIN_EXE_hookward").into(), cache);
    for target in TARGETS {
        let (seeds, mut random) = ((target.seeds)(checkout), Rng::with_seed(1));
        for input in (0..ROUNDS).map(|_| mutation(&seeds, &mut random)) {
            let outcome = catch_unwind(AssertUnwindSafe(|| (target.check)(&mut guards, &input)));
            assert!(outcome.is_ok(), "{} fails on {:?}", target.name, String::from_utf8_lossy(&input));
        }
    }
}
