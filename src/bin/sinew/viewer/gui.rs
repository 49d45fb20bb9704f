//! Joins egui to the window and the device.

use sinew::wgpu;
use winit::event::WindowEvent;
use winit::window::Window;

pub struct Gui {
    pub context: egui::Context,
    input: egui_winit::State,
    renderer: egui_wgpu::Renderer,
    device: wgpu::Device,
    queue: wgpu::Queue,
}

impl Gui {
    pub fn new(window: &Window, device: &wgpu::Device, queue: &wgpu::Queue, format: wgpu::TextureFormat) -> Self {
        let context = egui::Context::default();
        context.set_fonts(fonts());
        context.set_theme(egui::Theme::Dark);
        let (scale, side) = (window.scale_factor() as f32, device.limits().max_texture_dimension_2d as usize);
        Self {
            input: egui_winit::State::new(
                context.clone(),
                egui::ViewportId::ROOT,
                window,
                Some(scale),
                None,
                Some(side),
            ),
            context,
            renderer: egui_wgpu::Renderer::new(device, format, egui_wgpu::RendererOptions::default()),
            device: device.clone(),
            queue: queue.clone(),
        }
    }

    pub fn see(&mut self, window: &Window, event: &WindowEvent) {
        let _ = self.input.on_window_event(window, event);
    }

    /// Whether a window or menu lies under this pixel. egui's own answer is about the pointer of the last frame.
    pub fn covers(&self, pixel: [f32; 2]) -> bool {
        let layer = self.context.layer_id_at(egui::Pos2::from(pixel) / self.context.pixels_per_point());
        layer.is_some_and(|layer| layer.order != egui::Order::Background) || self.context.any_popup_open()
    }

    /// Lays the interface out, and draws it over the view. Submit the result before the encoder.
    pub fn draw(
        &mut self,
        window: &Window,
        encoder: &mut wgpu::CommandEncoder,
        view: &wgpu::TextureView,
        mut lay_out: impl FnMut(&egui::Context),
    ) -> Vec<wgpu::CommandBuffer> {
        let mut output = self.context.run_ui(self.input.take_egui_input(window), |ui| lay_out(ui.ctx()));
        self.input.handle_platform_output(window, output.platform_output);
        for (id, deltas) in output.textures_delta.set.drain() {
            deltas.iter().for_each(|delta| self.renderer.update_texture(&self.device, &self.queue, id, delta));
        }
        let shapes = self.context.tessellate(output.shapes, output.pixels_per_point);
        let size_in_pixels = [view.texture().width(), view.texture().height()];
        let screen = egui_wgpu::ScreenDescriptor { size_in_pixels, pixels_per_point: output.pixels_per_point };
        let uploads = self.renderer.update_buffers(&self.device, &self.queue, encoder, &shapes, &screen);

        let ops = wgpu::Operations { load: wgpu::LoadOp::Load, store: wgpu::StoreOp::Store };
        let target = wgpu::RenderPassColorAttachment { view, depth_slice: None, resolve_target: None, ops };
        let descriptor = wgpu::RenderPassDescriptor { color_attachments: &[Some(target)], ..Default::default() };
        self.renderer.render(&mut encoder.begin_render_pass(&descriptor).forget_lifetime(), &shapes, &screen);
        output.textures_delta.free.drain().for_each(|id| self.renderer.free_texture(&id));
        uploads
    }
}

/// egui has none of its own, and would draw a box for each letter.
fn fonts() -> egui::FontDefinitions {
    let mut fonts = egui::FontDefinitions::empty();
    for (family, file) in [
        (egui::FontFamily::Proportional, epaint_default_fonts::UBUNTU_LIGHT),
        (egui::FontFamily::Monospace, epaint_default_fonts::HACK_REGULAR),
    ] {
        fonts.font_data.insert(family.to_string(), egui::FontData::from_static(file).into());
        fonts.families.insert(family.clone(), vec![family.to_string()]);
    }
    fonts
}
