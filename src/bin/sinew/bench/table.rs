//! The report as text.

use std::fmt::{self, Display, Formatter};

use sinew::profile::Stage;

use super::report::{Count, Report, Row};
use crate::session::DRIVER_ADVICE;

const LEGEND: &str = "\
Times are in ms. step: the median after warm-up; on the GPU it includes posing the palette. wall: the whole call,
waiting included. ratio: the CPU's step over the GPU's. upload: on the GPU, recording and staging a step; on the
CPU, posing the palette and sending it. readback: fetching every body. draw: a 1280x720 picture with shadows.";

impl Display for Report {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        match &self.adapter {
            Some(adapter) => {
                // A browser names no driver.
                let comma = if adapter.driver.is_empty() { "" } else { ", " };
                writeln!(out, "Adapter: {} ({}{comma}{})", adapter.name, adapter.api, adapter.driver)?;
            }
            None => writeln!(out, "There is no adapter, so only the CPU is timed. For the GPU, {DRIVER_ADVICE}.")?,
        }
        if self.adapter.as_ref().is_some_and(|adapter| adapter.software) {
            writeln!(out, "This is a software adapter: it runs on the CPU, and its times say nothing about a GPU.")?;
        }
        if self.debug_build {
            writeln!(out, "This is a debug build; time a release build.")?;
        }
        writeln!(out, "Sleep is {}.\n", if self.sleep { "on" } else { "off" })?;
        self.write_steps(out)?;
        writeln!(out, "\n{LEGEND}\n")?;
        self.write_stages(out)?;
        self.write_verdicts(out)
    }
}

impl Report {
    fn key(&self, row: &Row) -> Vec<String> {
        vec![row.scene.clone(), self.row_label(row), row.count.to_string()]
    }

    fn write_steps(&self, out: &mut Formatter<'_>) -> fmt::Result {
        let heads =
            "scene backend count awake threads dispatches step p95 µs/ragdoll ratio clock wall upload readback draw";
        let line = |(_, row): &(usize, Row)| {
            let cells = [
                row.awake.to_string(),
                row.threads.map_or("-".into(), |threads| threads.to_string()),
                row.dispatches.map_or("-".into(), |dispatches| dispatches.to_string()),
                figure(row.step_ms.median),
                figure(row.step_ms.p95),
                figure(row.us_per_ragdoll),
                row.speedup.map_or("-".into(), |speedup| figure(speedup) + "x"),
                row.clock.into(),
                figure(row.wall_ms.median),
                figure(row.upload_ms),
                figure(row.readback_ms),
                figure(row.draw_ms),
            ];
            self.key(row).into_iter().chain(cells).collect()
        };
        write_table(out, heads.split(' '), self.all_rows().into_iter().map(line))
    }

    fn write_stages(&self, out: &mut Formatter<'_>) -> fmt::Result {
        let all = self.all_rows();
        let is_largest = |(scene, row): &&(usize, Row)| {
            let is_larger = |other: &&(usize, Row)| {
                (other.0, other.1.mapping) == (*scene, row.mapping) && other.1.count > row.count
            };
            !row.stages_ms.is_empty() && !all.iter().any(is_larger)
        };
        let rows: Vec<&Row> = all.iter().copied().filter(is_largest).map(|(_, row)| row).collect();
        let is_used = |name: &&str| rows.iter().any(|row| row.stages_ms.get(name) > Some(&0.0));
        let stages: Vec<&str> = Stage::ALL.iter().map(|stage| stage.name()).filter(is_used).collect();
        if stages.is_empty() {
            return Ok(());
        }
        let line = |row: &&Row| {
            let cells = stages.iter().map(|name| figure(row.stages_ms.get(name).copied()));
            self.key(row).into_iter().chain(cells).collect()
        };
        writeln!(out, "By stage, at the largest count:")?;
        write_table(out, ["scene", "backend", "count"].into_iter().chain(stages.iter().copied()), rows.iter().map(line))
    }

    fn write_verdicts(&self, out: &mut Formatter<'_>) -> fmt::Result {
        let gpu = self.backend_label("gpu");
        for verdict in &self.scenes {
            write!(out, "\n{}: the largest crowd at 60 Hz is", verdict.scene)?;
            for (index, (&backend, count)) in verdict.largest_at_60_hz.iter().enumerate() {
                let (word, count) = match count {
                    Count::About(count) => ("about", count),
                    Count::Below(count) => ("under", count),
                    Count::Above(count) => ("over", count),
                };
                write!(
                    out,
                    "{} {word} {count} on the {}",
                    if index > 0 { "," } else { "" },
                    self.backend_label(backend)
                )?;
            }
            match verdict.crossover {
                Some(Count::About(count)) => write!(out, "; the {gpu} overtakes at about {count}")?,
                Some(Count::Below(count)) => write!(out, "; the {gpu} is ahead already at {count}")?,
                Some(Count::Above(count)) => write!(out, "; the {gpu} has not overtaken by {count}")?,
                None => {}
            }
        }
        let dropped: u64 = self.rows.iter().map(|(_, row)| row.dropped_timestamps).sum();
        if dropped > 0 {
            write!(out, "\n{dropped} steps had unusable timestamps, which were dropped.")?;
        }
        self.left_out.iter().try_for_each(|line| write!(out, "\nLeft out: {line}"))
    }
}

/// Three significant figures, down to thousandths.
fn figure(value: impl Into<Option<f64>>) -> String {
    let decimals = |value: f64| (2.0 - value.log10().floor()).clamp(0.0, 3.0) as usize;
    value.into().map_or("-".into(), |value| format!("{value:.*}", decimals(value)))
}

/// The first two columns are names, and the rest are aligned as numbers.
fn write_table<'a>(
    out: &mut Formatter<'_>,
    heads: impl Iterator<Item = &'a str>,
    lines: impl Iterator<Item = Vec<String>>,
) -> fmt::Result {
    let lines: Vec<Vec<String>> = std::iter::once(heads.map(String::from).collect()).chain(lines).collect();
    for line in &lines {
        for (column, cell) in line.iter().enumerate() {
            let width = lines.iter().map(|line| line[column].chars().count()).max().unwrap_or(0);
            match column {
                0 => write!(out, "{cell:width$}")?,
                1 => write!(out, "  {cell:width$}")?,
                _ => write!(out, "  {cell:>width$}")?,
            }
        }
        writeln!(out)?;
    }
    Ok(())
}
