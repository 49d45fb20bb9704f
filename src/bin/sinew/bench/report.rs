//! The figures, as the JSON holds them, and what follows from them.

use std::collections::BTreeMap;
use std::time::Duration;

use serde::{Serialize, Serializer};

use crate::arguments::Options;
use crate::session::{Gpu, Mapping};

const VERSION: u32 = 1;
pub const FRAME_MS: f64 = 1e3 / 60.0;

#[derive(Serialize)]
pub struct Report {
    version: u32,
    sinew: &'static str,
    /// Debug assertions and overflow checks slow the CPU back end.
    pub debug_build: bool,
    pub sleep: bool,
    pub adapter: Option<Adapter>,
    /// Each with the index of its scene, since two files may have one name.
    #[serde(serialize_with = "without_indices")]
    pub rows: Vec<(usize, Row)>,
    /// Where both of the GPU's mappings were timed, the rows of the one that `auto` does not take.
    #[serde(serialize_with = "without_indices")]
    pub other_mapping: Vec<(usize, Row)>,
    pub scenes: Vec<Verdict>,
    pub left_out: Vec<String>,
}

#[derive(Serialize)]
pub struct Adapter {
    pub name: String,
    pub api: String,
    pub driver: String,
    pub software: bool,
}

#[derive(Clone, Default, Serialize)]
pub struct Row {
    pub scene: String,
    pub count: u32,
    pub backend: &'static str,
    pub threads: Option<usize>,
    pub mapping: Option<&'static str>,
    /// On a GPU row: the median of a step, without posing the picture.
    pub dispatches: Option<u32>,
    pub awake: u32,
    /// What `step_ms` was taken with.
    pub clock: &'static str,
    pub dropped_timestamps: u64,
    pub step_ms: Spread,
    /// The whole call, from recording the step until it has finished.
    pub wall_ms: Spread,
    pub us_per_ragdoll: f64,
    /// On a GPU row: the CPU's step over this one.
    pub speedup: Option<f64>,
    pub stages_ms: BTreeMap<&'static str, f64>,
    pub upload_ms: Option<f64>,
    pub readback_ms: Option<f64>,
    pub draw_ms: Option<f64>,
    pub memory_bytes: u64,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
pub struct Spread {
    pub median: f64,
    pub p95: f64,
    pub samples: usize,
}

#[derive(Serialize)]
pub struct Verdict {
    pub scene: String,
    /// The count from which the GPU is the faster.
    pub crossover: Option<Count>,
    /// By back end.
    pub largest_at_60_hz: BTreeMap<&'static str, Count>,
}

/// A count that lies between two that were timed, or only a bound. Nothing is extrapolated.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Count {
    About(u32),
    Below(u32),
    Above(u32),
}

fn without_indices<S: Serializer>(rows: &[(usize, Row)], serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_seq(rows.iter().map(|(_, row)| row))
}

impl Spread {
    /// In milliseconds, by nearest rank.
    pub fn of(mut times: Vec<Duration>) -> Option<Self> {
        times.sort_unstable();
        let rank = |percent: usize| times.get((times.len() * percent).div_ceil(100).checked_sub(1)?);
        let [median, p95] = [rank(50)?, rank(95)?].map(|time| time.as_secs_f64() * 1e3);
        Some(Self { median, p95, samples: times.len() })
    }
}

impl Report {
    pub fn new(gpu: Option<&Gpu>, options: &Options) -> Self {
        let adapter = |gpu: &Gpu| {
            let info = gpu.adapter.get_info();
            let driver = format!("{} {}", info.driver, info.driver_info).trim().into();
            Adapter { name: gpu.name(), api: info.backend.to_string(), driver, software: gpu.is_software() }
        };
        Self {
            version: VERSION,
            sinew: env!("CARGO_PKG_VERSION"),
            debug_build: cfg!(debug_assertions),
            sleep: !options.no_sleep,
            adapter: gpu.map(adapter),
            rows: Vec::new(),
            other_mapping: Vec::new(),
            scenes: Vec::new(),
            left_out: Vec::new(),
        }
    }

    /// Orders the rows, and works out the ratios and verdicts.
    pub fn concluded(mut self) -> Self {
        self.rows.sort_by_key(|(scene, row)| (*scene, row.count, row.backend));
        self.other_mapping.sort_by_key(|(scene, row)| (*scene, row.count));
        let on_cpu = self.rows.iter().filter(|(_, row)| row.backend == "cpu");
        let on_cpu: BTreeMap<_, _> = on_cpu.map(|(scene, row)| ((*scene, row.count), row.step_ms.median)).collect();
        for (scene, row) in self.rows.iter_mut().chain(&mut self.other_mapping).filter(|(_, row)| row.backend == "gpu")
        {
            row.speedup = on_cpu.get(&(*scene, row.count)).map(|cpu| cpu / row.step_ms.median);
        }
        for rows in self.rows.chunk_by(|a, b| a.0 == b.0) {
            let rows = || rows.iter().map(|(_, row)| row);
            let load = |backend: &'static str| {
                let own = rows().filter(|row| row.backend == backend);
                Some((backend, reaches_one(own.map(|row| (row.count, row.step_ms.median / FRAME_MS)).collect())?))
            };
            self.scenes.push(Verdict {
                scene: rows().map(|row| row.scene.clone()).next().unwrap_or_default(),
                crossover: reaches_one(rows().filter_map(|row| Some((row.count, row.speedup?))).collect()),
                largest_at_60_hz: ["cpu", "gpu"].into_iter().filter_map(load).collect(),
            });
        }
        self
    }

    pub fn to_json(&self) -> sinew::Result<String> {
        serde_json::to_string_pretty(self).map_err(|error| sinew::Error::invalid("report", error.to_string()))
    }

    /// The rows of both mappings, in order.
    pub fn all_rows(&self) -> Vec<&(usize, Row)> {
        let mut rows: Vec<_> = self.rows.iter().chain(&self.other_mapping).collect();
        rows.sort_by_key(|(scene, row)| (*scene, row.count, row.backend));
        rows
    }

    pub fn row_label(&self, row: &Row) -> String {
        let teams = if row.mapping == Some(Mapping::Team.name()) { ", teams" } else { "" };
        format!("{}{teams}", self.backend_label(row.backend))
    }

    /// What to call the GPU back end, so that a software adapter is never taken for hardware.
    pub fn backend_label(&self, backend: &'static str) -> &'static str {
        let is_software = self.adapter.as_ref().is_some_and(|adapter| adapter.software);
        if backend == "gpu" && is_software { "gpu (software)" } else { backend }
    }
}

/// The count from which a ratio stays above 1, interpolated on logarithmic axes, on which a power law is straight.
fn reaches_one(ratios: Vec<(u32, f64)>) -> Option<Count> {
    let Some(last_under) = ratios.iter().rposition(|&(_, ratio)| ratio <= 1.0) else {
        return Some(Count::Below(ratios.first()?.0));
    };
    let (low, under) = ratios[last_under];
    let Some(&(high, over)) = ratios.get(last_under + 1) else { return Some(Count::Above(low)) };
    let count = f64::from(low) * (f64::from(high) / f64::from(low)).powf(-under.ln() / (over / under).ln());
    // Two figures are all that timings support.
    let unit = 10_f64.powf(count.log10().floor() - 1.0).max(1.0);
    Some(Count::About(((count / unit).round() * unit) as u32))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn percentiles_go_by_nearest_rank() {
        let spread = Spread::of((1..=40).rev().map(Duration::from_secs).collect());
        assert_eq!(spread, Some(Spread { median: 20e3, p95: 38e3, samples: 40 }));
        assert_eq!(Spread::of(Vec::new()), None);
    }

    #[test]
    fn a_crossing_is_interpolated_and_never_extrapolated() {
        assert_eq!(reaches_one(vec![(100, 0.25), (1600, 4.0)]), Some(Count::About(400)));
        assert_eq!(reaches_one(vec![(10, 2.0), (100, 0.25), (1600, 4.0)]), Some(Count::About(400)));
        assert_eq!(reaches_one(vec![(100, 0.25), (200, 0.5)]), Some(Count::Above(200)));
        assert_eq!(reaches_one(vec![(100, 2.0), (200, 4.0)]), Some(Count::Below(100)));
        assert_eq!(reaches_one(Vec::new()), None);
    }
}
