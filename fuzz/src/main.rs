//! The fuzz targets under libFuzzer. `cargo xtask fuzz` builds this with coverage counters, and starts it
//! in a directory that is named after the target and has the `hookward` binary beside it.

#![no_main]

// A rule gives no coverage from inside its sandbox, so its parsers are also built in here.
#[path = "../../guest-rules/dependency-versions/src/dependency.rs"]
#[expect(dead_code)]
mod dependency;
#[path = "../../guest-rules/dependency-versions/src/manifest/mod.rs"]
#[expect(dead_code)]
mod manifest;
#[path = "../../tests/fuzz/targets.rs"]
mod targets;
#[path = "../../guest-rules/dependency-versions/src/version.rs"]
#[expect(dead_code)]
mod version;

use std::cell::RefCell;
use std::fs;
use std::path::Path;
use std::sync::LazyLock;

use targets::{Guards, TARGETS, Target, WORDS};

const CHECKOUT: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/..");

static TARGET: LazyLock<&Target> = LazyLock::new(|| {
    let directory = std::env::current_dir().unwrap();
    TARGETS.iter().find(|target| directory.ends_with(target.name)).expect("no target has this name")
});

thread_local! {
    static GUARDS: RefCell<Guards> = {
        let beside = |name| fs::canonicalize("..").unwrap().join(name);
        Guards::new(Path::new(CHECKOUT), beside("hookward"), beside("cache")).into()
    };
}

fn write_seeds() {
    for (number, seed) in (TARGET.seeds)(Path::new(CHECKOUT)).iter().enumerate() {
        fs::write(format!("corpus/seed-{number}"), seed).unwrap();
    }
    let escaped = |word: &str| word.bytes().map(|byte| format!("\\x{byte:02x}")).collect::<String>();
    fs::write("words", WORDS.map(|word| format!("\"{}\"\n", escaped(word))).concat()).unwrap();
}

fn dependencies(guards: &mut Guards, input: &[u8]) {
    let (name, text, is_stopped) = targets::dependencies(guards, input);
    let parsed = manifest::Format::of(name).unwrap().parse(text.as_bytes());
    assert!(parsed.is_ok() || is_stopped);
}

libfuzzer_sys::fuzz_target!(init: write_seeds(), |input: &[u8]| {
    let check = if TARGET.name == "dependencies" { dependencies } else { TARGET.check };
    GUARDS.with_borrow_mut(|guards| check(guards, input));
});
