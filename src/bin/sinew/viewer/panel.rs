//! The panel of controls, and the help.

use egui::{Align2, Color32, ComboBox, Context, Frame, RichText, Slider, TextEdit, Ui, Window};
use sinew::render::DrawCounts;
use sinew::scene::BUILT_IN;

use super::controls::{Controls, HELP, Layer, Request};
use super::overlay;
use super::play::Play;
use crate::session::BackendKind;

const WIDTH: f32 = 250.0;
const MARGIN: f32 = 8.0;
/// The slider's end. A larger count can be typed into it.
const LARGE_CROWD: u32 = 20_000;

pub struct Panel<'a> {
    pub controls: &'a mut Controls,
    pub play: &'a Play,
    pub clip: Option<&'a str>,
    pub drawn: Option<DrawCounts>,
    pub frame_seconds: f32,
}

impl Panel<'_> {
    pub fn show(&mut self, context: &Context) {
        let frame =
            Frame::window(&context.global_style()).fill(Color32::from_black_alpha(215)).shadow(egui::Shadow::NONE);
        let window = |title| Window::new(title).title_bar(false).resizable(false).frame(frame);
        if self.controls.shows_panel {
            window("panel").anchor(Align2::LEFT_TOP, [MARGIN; 2]).default_width(WIDTH).show(context, |ui| {
                let height = context.content_rect().height() - 4.0 * MARGIN;
                egui::ScrollArea::vertical().max_height(height).min_scrolled_height(height).show(ui, |ui| {
                    ui.set_width(WIDTH);
                    for section in [Self::scene, Self::time, Self::ragdolls, Self::layers] {
                        section(self, ui);
                        ui.separator();
                    }
                    self.timings(ui);
                });
            });
        }
        if self.controls.shows_help {
            window("help").anchor(Align2::RIGHT_TOP, [-MARGIN, MARGIN]).interactable(false).show(context, help);
        }
        if let Some(complaint) = self.controls.complaint.clone() {
            window("complaint").anchor(Align2::CENTER_BOTTOM, [0.0, -MARGIN]).show(context, |ui| {
                ui.colored_label(ui.visuals().error_fg_color, complaint);
                if ui.button("dismiss").clicked() {
                    self.controls.complaint = None;
                }
            });
        }
    }

    fn button(&mut self, ui: &mut Ui, text: &str, request: Request) {
        if ui.button(text).clicked() {
            self.controls.requests.push(request);
        }
    }

    fn scene(&mut self, ui: &mut Ui) {
        let (scene, Controls { requests, count, path, wants_path, .. }) = (&self.play.scene, &mut *self.controls);
        ui.horizontal(|ui| {
            let name = scene.name();
            requests.extend(pick(ui, "scene", &name, BUILT_IN.iter().copied()).map(|name| Request::Open(name.into())));
            let clips =
                self.play.session.performance.characters().iter().take(1).flat_map(|(_, character)| character.clips());
            requests.extend(
                pick(
                    ui,
                    "clip",
                    self.clip.and_then(|clip| clip.rsplit(std::path::is_separator).next()).unwrap_or("clip"),
                    clips.map(sinew::Clip::name),
                )
                .map(Request::Clip),
            );
        });
        ui.horizontal(|ui| {
            let field = ui.add(TextEdit::singleline(path).hint_text("file").desired_width(WIDTH - 105.0));
            if std::mem::take(wants_path) {
                path.clear();
                field.request_focus();
            }
            let is_entered = field.lost_focus() && ui.input(|input| input.key_pressed(egui::Key::Enter));
            ui.add_enabled_ui(!path.trim().is_empty(), |ui| {
                if ui.button("open").clicked() || (is_entered && ui.is_enabled()) {
                    requests.push(Request::Open(path.trim().into()));
                }
                if ui.button("as clip").clicked() {
                    requests.push(Request::Clip(path.trim().into()));
                }
            });
        });
        let slider = Slider::new(count, 1..=LARGE_CROWD).logarithmic(true).clamping(egui::SliderClamping::Never);
        let slider = ui.add_enabled(!scene.is_scene_file(), slider.update_while_editing(false).text("count"));
        // Each new count starts the scene again, so it waits until the slider is let go.
        if !slider.is_pointer_button_down_on() && !slider.dragged() && *count != scene.count() {
            requests.push(Request::Count(*count));
        }
    }

    fn time(&mut self, ui: &mut Ui) {
        ui.horizontal(|ui| {
            ui.toggle_value(&mut self.controls.paused, "pause");
            self.button(ui, "step", Request::Step);
            self.button(ui, "reset", Request::Reset);
            self.button(ui, "get up", Request::GetUp);
            ui.toggle_value(&mut self.controls.flies, "fly");
        });
        ui.add(Slider::new(&mut self.controls.speed, 0.02..=1.0).logarithmic(true).max_decimals(2).text("speed"));
    }

    fn ragdolls(&mut self, ui: &mut Ui) {
        let Controls { requests, strength, assist, power, substeps, sweeps, saves_on_distance, .. } = self.controls;
        for (name, chosen) in [("strength", strength), ("assist", assist)] {
            let (mut value, is_chosen) = (chosen.unwrap_or(1.0), chosen.is_some());
            let shown = move |value: f64, _| if is_chosen { format!("{value:.2}") } else { "scene".into() };
            let slider = ui.add(Slider::new(&mut value, 0.0..=1.0).custom_formatter(shown).text(name));
            if slider.changed() || slider.drag_started() {
                *chosen = Some(value);
                requests.push(Request::Muscles);
            }
        }
        ui.add(Slider::new(power, 0.1..=10.0).logarithmic(true).max_decimals(2).text("shots, bombs"));
        ui.add(Slider::new(substeps, 1..=16).text("substeps"));
        ui.add(Slider::new(sweeps, 1..=16).text("sweeps"));
        ui.checkbox(saves_on_distance, "simulate less in the distance");
    }

    fn layers(&mut self, ui: &mut Ui) {
        egui::Grid::new("layers").show(ui, |ui| {
            for (index, (shown, name)) in self.controls.layers.iter_mut().zip(Layer::NAMES).enumerate() {
                ui.checkbox(shown, name);
                if index % 3 == 2 {
                    ui.end_row();
                }
            }
        });
        let legend = [
            (Layer::Contacts, "contact force", overlay::CONTACT),
            (Layer::Balance, "support", overlay::SUPPORT),
            (Layer::Balance, "pressure", overlay::PRESSURE),
            (Layer::Balance, "capture point", overlay::CAPTURE),
            (Layer::Balance, "centre of mass", overlay::CENTER),
        ];
        if legend.iter().any(|&(layer, ..)| self.controls.shows(layer)) {
            ui.horizontal_wrapped(|ui| {
                for (_, name, [r, g, b]) in legend.into_iter().filter(|&(layer, ..)| self.controls.shows(layer)) {
                    ui.label(RichText::new(name).small().color(Color32::from_rgb(r, g, b)));
                }
                ui.small(format!("of the {} nearest the view's centre", overlay::MOST_INSPECTED));
            });
        }
    }

    fn timings(&mut self, ui: &mut Ui) {
        let session = &self.play.session;
        ui.horizontal(|ui| {
            for (backend, name) in [(BackendKind::Gpu, "GPU"), (BackendKind::Cpu, "CPU")] {
                if ui.selectable_label(session.world.kind() == backend, name).clicked() {
                    self.controls.requests.push(Request::Backend(backend));
                }
            }
            ui.label(format!("{:.1} s, {} awake", session.time(), session.world.statistics().awake));
        });
        ui.small(&session.label);
        self.play.graph.show(ui);
        let DrawCounts { ragdolls, triangles, .. } = self.drawn.unwrap_or_default();
        ui.small(format!("frame {:.1} ms, {ragdolls} models drawn, {triangles} triangles", self.frame_seconds * 1e3));
    }
}

fn pick<'a>(ui: &mut Ui, id: &str, present: &str, names: impl Iterator<Item = &'a str>) -> Option<String> {
    let menu = ComboBox::from_id_salt(id).selected_text(present).width(0.5 * WIDTH - 4.0).truncate();
    let picked = |ui: &mut Ui| names.filter(|&name| ui.selectable_label(name == present, name).clicked()).last();
    ui.allocate_ui([0.5 * WIDTH - 4.0, 20.0].into(), |ui| menu.show_ui(ui, picked).inner?.map(String::from)).inner
}

fn help(ui: &mut Ui) {
    egui::Grid::new("help").spacing([10.0, 0.0]).min_row_height(15.0).show(ui, |ui| {
        for (keys, meaning) in HELP {
            ui.label(RichText::new(keys).size(11.0).strong());
            ui.label(RichText::new(meaning).size(11.0));
            ui.end_row();
        }
    });
}
