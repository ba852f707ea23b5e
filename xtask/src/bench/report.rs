//! Turns samples into a row of the printed table, and holds them against the scenario's targets.

use super::BASELINE;
use super::scenarios::Target;
use std::time::Duration;

/// Ten times the size, with room for what no longer fits the processor's caches.
const MAX_GROWTH: f64 = 15.0;

#[derive(Default)]
pub struct Samples {
    pub hook: Vec<Duration>,
    pub baseline: Vec<Duration>,
    pub stopped: usize,
    pub peak_bytes: u64,
}

pub fn print_heading() {
    println!("Ratios are to {BASELINE}: median over median, p99 over p99, and p99 over median.\n");
    println!(
        "{:<26} {:>5} {:>7} {:>7} {:>7} {:>7} {:>17} {:>15} {:>7}  targets",
        "scenario",
        "runs",
        "stopped",
        "median",
        "p99",
        "p99/med",
        "hook ms med/p99",
        "true ms med/p99",
        "peak MB"
    );
}

/// Returns the median time, and the targets that were missed.
pub fn print_row(name: &str, limits: &[Target], mut samples: Samples) -> (f64, Vec<String>) {
    let [hook_median, hook_p99] = median_and_p99(&mut samples.hook);
    let [true_median, true_p99] = median_and_p99(&mut samples.baseline);
    let (median, p99) = (hook_median / true_median, hook_p99 / true_p99);
    let megabytes = samples.peak_bytes as f64 / 1e6;

    let (mut targets, mut misses) = (Vec::new(), Vec::new());
    let slowest = samples.hook.iter().max().map_or(0.0, Duration::as_secs_f64);
    for target in limits {
        let (figure, measured, limit) = match *target {
            Target::Median(limit) => ("median", median, limit),
            Target::P99(limit) => ("p99", p99, limit),
            Target::Megabytes(limit) => ("MB", megabytes, limit),
            Target::Seconds(limit) => ("seconds", slowest, limit),
        };
        targets.push(format!("{figure} {limit} {}", if measured > limit { "MISSED" } else { "met" }));
        if measured > limit {
            misses.push(format!("{name}: {figure} is {measured:.2}, over {limit}"));
        }
    }
    println!(
        "{:<26} {:>5} {:>7} {median:>7.2} {p99:>7.2} {:>7.2} {:>17} {:>15} {megabytes:>7.1}  {}",
        name,
        samples.hook.len(),
        samples.stopped,
        hook_p99 / true_median,
        format!("{hook_median:.2}/{hook_p99:.2}"),
        format!("{true_median:.2}/{true_p99:.2}"),
        targets.join(", ")
    );
    (hook_median, misses)
}

/// `factor` is how much longer ten times the size took.
pub fn growth_miss(name: &str, factor: f64) -> Option<String> {
    (factor > MAX_GROWTH).then(|| format!("{name}: ten times the size takes {factor:.1} times as long"))
}

/// In milliseconds, by nearest rank.
pub fn median_and_p99(times: &mut [Duration]) -> [f64; 2] {
    times.sort_unstable();
    [50, 99].map(|percent| times[(times.len() * percent).div_ceil(100) - 1].as_secs_f64() * 1e3)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn percentiles_are_by_nearest_rank() {
        let mut times: Vec<_> = (1..=200).rev().map(Duration::from_secs).collect();
        assert_eq!(median_and_p99(&mut times), [100_000.0, 198_000.0]);
        assert_eq!(median_and_p99(&mut [Duration::from_secs(1)]), [1000.0, 1000.0]);
    }
}
