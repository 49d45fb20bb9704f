//! The window's surface, through resizing, minimising and loss.

use std::sync::Arc;

use sinew::wgpu::{self, CurrentSurfaceTexture, TextureFormat};
use sinew::{Error, Result};
use winit::window::Window;

pub struct Canvas {
    pub window: Arc<Window>,
    instance: wgpu::Instance,
    device: wgpu::Device,
    /// None after it was lost.
    surface: Option<wgpu::Surface<'static>>,
    configuration: wgpu::SurfaceConfiguration,
    is_configured: bool,
}

pub fn create_surface(instance: &wgpu::Instance, window: &Arc<Window>) -> Result<wgpu::Surface<'static>> {
    instance
        .create_surface(window.clone())
        .map_err(|error| Error::Device(format!("the window has no surface: {error}")))
}

impl Canvas {
    pub fn new(
        window: Arc<Window>,
        instance: wgpu::Instance,
        surface: wgpu::Surface<'static>,
        adapter: &wgpu::Adapter,
        device: &wgpu::Device,
    ) -> Result<Self> {
        // egui blends in sRGB, and the stage encodes its own output for such a format.
        let is_plain = |format: &TextureFormat| matches!(format, TextureFormat::Bgra8Unorm | TextureFormat::Rgba8Unorm);
        let plain = surface.get_capabilities(adapter).formats.into_iter().find(is_plain);
        let usual = surface.get_default_config(adapter, 1, 1);
        let usual = usual.ok_or_else(|| Error::Device("its adapter cannot draw into this window".into()))?;
        let (format, present_mode) = (plain.unwrap_or(usual.format), wgpu::PresentMode::AutoVsync);
        let configuration = wgpu::SurfaceConfiguration { format, present_mode, ..usual };
        Ok(Self {
            window,
            instance,
            device: device.clone(),
            surface: Some(surface),
            configuration,
            is_configured: false,
        })
    }

    pub fn format(&self) -> TextureFormat {
        self.configuration.format
    }

    /// Of the last image.
    pub fn size(&self) -> [u32; 2] {
        [self.configuration.width, self.configuration.height]
    }

    /// A window may change size again meanwhile. That is an error to wgpu, and to us a frame to skip. A page's canvas
    /// takes any size, and could not be waited for.
    fn configure(&self, surface: &wgpu::Surface<'_>) -> bool {
        let may_fail = !cfg!(target_arch = "wasm32");
        let scope = may_fail.then(|| self.device.push_error_scope(wgpu::ErrorFilter::Validation));
        surface.configure(&self.device, &self.configuration);
        scope.is_none_or(|scope| pollster::block_on(scope.pop()).is_none())
    }

    /// The image to draw into, or none while the window cannot show one.
    pub fn next_image(&mut self) -> Result<Option<wgpu::SurfaceTexture>> {
        let largest = self.device.limits().max_texture_dimension_2d;
        let size = <[u32; 2]>::from(self.window.inner_size()).map(|side| side.min(largest));
        if size.contains(&0) || self.window.is_minimized() == Some(true) {
            return Ok(None);
        }
        let surface = self.surface.take().map_or_else(|| create_surface(&self.instance, &self.window), Ok)?;
        if !self.is_configured || size != self.size() {
            [self.configuration.width, self.configuration.height] = size;
            self.is_configured = self.configure(&surface);
            if !self.is_configured {
                return Ok(None);
            }
        }
        let image = surface.get_current_texture();
        self.is_configured = matches!(
            image,
            CurrentSurfaceTexture::Success(_) | CurrentSurfaceTexture::Timeout | CurrentSurfaceTexture::Occluded
        );
        self.surface = (!matches!(image, CurrentSurfaceTexture::Lost)).then_some(surface);
        Ok(match image {
            CurrentSurfaceTexture::Success(image) | CurrentSurfaceTexture::Suboptimal(image) => Some(image),
            _ => None,
        })
    }
}
