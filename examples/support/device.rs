//! The device that a host already has.

use sinew::wgpu;

pub type Result<T = ()> = std::result::Result<T, Box<dyn std::error::Error>>;

/// Default limits and no optional feature: all that Sinew needs.
pub fn open(instance: &wgpu::Instance, surface: Option<&wgpu::Surface>) -> Result<(wgpu::Device, wgpu::Queue)> {
    let power_preference = wgpu::PowerPreference::HighPerformance;
    let options = wgpu::RequestAdapterOptions { power_preference, compatible_surface: surface, ..Default::default() };
    let adapter = pollster::block_on(instance.request_adapter(&options))?;
    let info = adapter.get_info();
    let is_software = info.device_type == wgpu::DeviceType::Cpu;
    println!("{}{}", info.name, if is_software { ", a software adapter: it runs on the CPU" } else { "" });
    Ok(pollster::block_on(adapter.request_device(&Default::default()))?)
}
