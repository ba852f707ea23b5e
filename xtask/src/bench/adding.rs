//! Measures `add`, which is mostly compiling, on a small rule and on one of about ten times its size.

use super::call::Call;
use super::fixture::Fixture;
use super::report::{growth_miss, median_and_p99};
use super::setups::variant_of;
use crate::workspace;
use anyhow::{Result, ensure};
use std::path::Path;

const RUNS: usize = 5;

pub fn add(fixture: &mut Fixture, binary: &Path, _: &[Call]) -> Result<Vec<String>> {
    let measure = |model: &str| {
        let (file, mut times) = (fixture.home.join("offered.wasm"), Vec::new());
        for number in 0..RUNS {
            workspace::replace(&file, &variant_of(model, number)?, 0o644)?;
            let name = format!("{model}-{number}");
            let reply =
                fixture.run(binary, &["add", &file.to_string_lossy(), "--yes", "--name", &name], "")?;
            ensure!(reply.stdout.contains("Added"), "{name} was not added: {reply}");
            times.push(reply.elapsed);
        }
        let [milliseconds, _] = median_and_p99(&mut times);
        println!("add: {milliseconds:.0} ms for a rule of {} KB", file.metadata()?.len() / 1000);
        Ok(milliseconds)
    };
    let small = measure("remote-code")?;
    Ok(Vec::from_iter(growth_miss("add", measure("dependency-versions")? / small)))
}
