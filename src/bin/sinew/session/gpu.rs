//! The adapter and its device.

use std::cell::OnceCell;
use std::sync::Arc;

use sinew::{Error, GpuWorld, Result, Settings, wgpu};

use crate::{output, waiting};

/// What to do about a machine that has no adapter.
pub const DRIVER_ADVICE: &str = if cfg!(target_os = "linux") {
    "install a Vulkan driver: the packages mesa-vulkan-drivers and libvulkan1 on Debian and Ubuntu, \
     mesa-vulkan-drivers on Fedora, or your GPU maker's own"
} else if cfg!(windows) {
    "install or update the graphics driver; without Vulkan, Direct3D 12 needs dxcompiler.dll beside this program"
} else {
    "install or update the graphics driver"
};

pub struct Gpu {
    pub adapter: wgpu::Adapter,
    pub device: wgpu::Device,
    pub queue: wgpu::Queue,
    /// An empty world that keeps the compiled kernels for all the others.
    kernels: OnceCell<GpuWorld>,
}

impl Gpu {
    /// It heeds `WGPU_BACKEND`. Validation layers would distort timings, so they are off unless `WGPU_VALIDATION=1`.
    pub fn instance() -> wgpu::Instance {
        let mut descriptor = wgpu::InstanceDescriptor::new_without_display_handle();
        descriptor.flags.remove(wgpu::InstanceFlags::VALIDATION | wgpu::InstanceFlags::DEBUG);
        // Left to itself wgpu falls back to FXC, which takes over a minute for the kernels at every start.
        descriptor.backend_options.dx12.shader_compiler = wgpu::Dx12Compiler::default_dynamic_dxc();
        wgpu::Instance::new(descriptor.with_env())
    }

    /// The best adapter, for work without a window.
    pub fn headless() -> Result<Self> {
        pollster::block_on(Self::open(&Self::instance(), None))
    }

    /// The fastest adapter that can draw to `surface`, or the first whose name holds `WGPU_ADAPTER_NAME`.
    pub async fn open(instance: &wgpu::Instance, surface: Option<&wgpu::Surface<'_>>) -> Result<Self> {
        if let Ok(wanted) = std::env::var("WGPU_ADAPTER_NAME") {
            let is_wanted = |adapter: &wgpu::Adapter| {
                adapter.get_info().name.to_lowercase().contains(&wanted.to_lowercase())
                    && surface.is_none_or(|surface| adapter.is_surface_supported(surface))
            };
            let adapter = instance.enumerate_adapters(wgpu::Backends::all()).await.into_iter().find(is_wanted);
            let unknown = || Error::Device(format!("no adapter matches WGPU_ADAPTER_NAME={wanted}; see `sinew check`"));
            return Self::on(adapter.ok_or_else(unknown)?).await;
        }
        let options = wgpu::RequestAdapterOptions {
            power_preference: wgpu::PowerPreference::from_env().unwrap_or(wgpu::PowerPreference::HighPerformance),
            compatible_surface: surface,
            ..Default::default()
        };
        let adapter = instance.request_adapter(&options).await;
        Self::on(adapter.map_err(|_| Error::Device(format!("there is no adapter; {DRIVER_ADVICE}")))?).await
    }

    /// The device has the largest buffers that the adapter allows, so any crowd that can fit does.
    async fn on(adapter: wgpu::Adapter) -> Result<Self> {
        let most = adapter.limits();
        let limits = wgpu::Limits {
            max_storage_buffer_binding_size: most.max_storage_buffer_binding_size,
            max_buffer_size: most.max_buffer_size,
            ..wgpu::Limits::default().using_resolution(most)
        };
        let descriptor = wgpu::DeviceDescriptor {
            label: Some("sinew"),
            required_features: adapter.features() & wgpu::Features::TIMESTAMP_QUERY,
            required_limits: limits,
            ..Default::default()
        };
        let (device, queue) = adapter
            .request_device(&descriptor)
            .await
            .map_err(|error| Error::Device(format!("{}: {error}", adapter.get_info().name)))?;
        // wgpu's own handler panics, as when memory runs out.
        device.on_uncaptured_error(Arc::new(|error| output::fail(&Error::Device(error.to_string()))));
        // A browser raises no error for a lost device, and the picture would just stand still.
        #[cfg(target_arch = "wasm32")]
        device.set_device_lost_callback(|_, cause| output::fail(&Error::Device(format!("it was lost ({cause})"))));
        Ok(Self { adapter, device, queue, kernels: OnceCell::new() })
    }

    /// An empty world. All of one `Gpu`'s worlds share their compiled kernels.
    pub fn world(&self, settings: Settings) -> Result<GpuWorld> {
        if let Some(first) = self.kernels.get() {
            return first.sibling(settings);
        }
        let first = GpuWorld::new(&self.device, &self.queue, Settings::default())?;
        self.kernels.get_or_init(|| first).sibling(settings)
    }

    /// Submits, and waits until the device is idle.
    pub async fn finish(&self, commands: Option<wgpu::CommandBuffer>) -> Result<()> {
        self.queue.submit(commands);
        waiting::until_idle(&self.device, &self.queue).await
    }

    /// In a browser, lets the page draw and answer between the steps of long work on the CPU.
    pub async fn yield_to_page(&self) -> Result<()> {
        if cfg!(target_arch = "wasm32") { self.finish(None).await } else { Ok(()) }
    }

    #[cfg(not(target_arch = "wasm32"))]
    pub fn name(&self) -> String {
        self.adapter.get_info().name
    }

    #[cfg(target_arch = "wasm32")]
    pub fn name(&self) -> String {
        crate::page::adapter_name()
    }

    /// Whether it runs on the CPU, so that its timings say nothing about a GPU.
    pub fn is_software(&self) -> bool {
        self.adapter.get_info().device_type == wgpu::DeviceType::Cpu
    }

    /// Its name, which says so if it is software.
    pub fn label(&self) -> String {
        format!("{}{}", self.name(), if self.is_software() { ", a software adapter" } else { "" })
    }
}
