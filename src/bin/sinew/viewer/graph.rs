//! A stacked graph of what each stage of a step took, over the last frames.

use std::collections::VecDeque;

use egui::{Color32, Rect, Sense, Ui, pos2, vec2};

const COLUMNS: usize = 120;
const HEIGHT: f32 = 64.0;

#[derive(Default)]
pub struct Graph {
    /// In the order in which they were first seen, which fixes their colours.
    stages: Vec<String>,
    /// Milliseconds per step, by stage.
    columns: VecDeque<Vec<f32>>,
}

impl Graph {
    pub fn push<'a>(&mut self, milliseconds: impl IntoIterator<Item = (&'a str, f32)>) {
        let mut column = vec![0.0; self.stages.len()];
        for (name, time) in milliseconds {
            if let Some(index) = self.stages.iter().position(|stage| stage == name) {
                column[index] += time;
            } else {
                self.stages.push(name.into());
                column.push(time);
            }
        }
        if self.columns.len() == COLUMNS {
            self.columns.pop_front();
        }
        self.columns.push_back(column);
    }

    pub fn show(&self, ui: &mut Ui) {
        let (area, _) = ui.allocate_exact_size(vec2(ui.available_width(), HEIGHT), Sense::hover());
        let painter = ui.painter_at(area);
        painter.rect_filled(area, 2.0, ui.visuals().extreme_bg_color);
        // One stall, such as the step that compiles the kernels, must not flatten the rest.
        let mut totals: Vec<f32> = self.columns.iter().map(|column| column.iter().sum()).collect();
        totals.sort_by(f32::total_cmp);
        let (corner, font) = (area.left_top() + vec2(3.0, 1.0), egui::FontId::monospace(10.0));
        let caption = |text: &str| painter.text(corner, egui::Align2::LEFT_TOP, text, font.clone(), Color32::WHITE);
        if self.stages.is_empty() {
            caption("no step has been timed");
            return;
        }
        let top = 1.5 * totals[(totals.len() - 1) * 9 / 10].max(1e-3);
        let width = area.width() / COLUMNS as f32;
        for (age, column) in self.columns.iter().rev().enumerate() {
            let (right, mut bottom) = (area.right() - age as f32 * width, area.bottom());
            for (stage, time) in column.iter().enumerate() {
                let height = HEIGHT * time / top;
                painter.rect_filled(
                    Rect::from_min_max(pos2(right - width, bottom - height), pos2(right, bottom)),
                    0.0,
                    color(stage),
                );
                bottom -= height;
            }
        }
        caption(&format!("{:.2} ms per step", totals[totals.len() / 2]));

        egui::Grid::new("stages").spacing([12.0, 0.0]).min_row_height(13.0).show(ui, |ui| {
            for (stage, name) in self.stages.iter().enumerate() {
                let text = format!("{name:<10}{:>7.2}", self.recent_median(stage));
                ui.label(egui::RichText::new(text).monospace().size(10.0).color(color(stage)));
                if stage % 2 == 1 {
                    ui.end_row();
                }
            }
        });
    }

    fn recent_median(&self, stage: usize) -> f32 {
        let recent = self.columns.iter().rev().take(15);
        let mut times: Vec<f32> = recent.map(|column| column.get(stage).copied().unwrap_or(0.0)).collect();
        times.sort_by(f32::total_cmp);
        times[times.len() / 2]
    }
}

/// Steps of the golden ratio keep neighbouring hues apart.
fn color(stage: usize) -> Color32 {
    egui::ecolor::HsvaGamma { h: (0.58 + stage as f32 * 0.618).fract(), s: 0.65, v: 0.95, a: 1.0 }.into()
}
