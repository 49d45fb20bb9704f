//! Compiling a world's kernels ahead of their use.

use std::fmt;
use std::sync::Arc;

use super::GpuWorld;
use super::kernels::Kernels;
use crate::sim::layout::Kernel;
use crate::{Result, waiting};

/// Compiles the kernels of a [`GpuWorld`] and its siblings, on any thread, so that no frame has to.
///
/// ```no_run
/// # fn load(world: &sinew::GpuWorld) {
/// let compiler = world.compiler();
/// let loading = std::thread::spawn(move || compiler.compile_all(|done, total| println!("{done} of {total}")));
/// // Draw a loading screen until `loading.is_finished()`.
/// # }
/// ```
#[derive(Clone)]
pub struct Compiler {
    kernels: Arc<Kernels>,
    device: wgpu::Device,
    queue: wgpu::Queue,
    wanted: Vec<Kernel>,
    cache: Option<wgpu::PipelineCache>,
}

impl GpuWorld {
    /// A compiler for every kernel that the world can need with its present [`GpuMapping`](crate::GpuMapping).
    pub fn compiler(&self) -> Compiler {
        let is_wanted = |kernel: &Kernel| self.world.sim.uses_teams() || !Kernel::FOR_TEAMS.contains(kernel);
        Compiler {
            kernels: self.kernels.clone(),
            device: self.device.clone(),
            queue: self.queue.clone(),
            wanted: Kernel::ALL.into_iter().filter(is_wanted).collect(),
            cache: None,
        }
    }
}

impl Compiler {
    /// Has the driver take what it can from a cache of the same device, and add the rest to it.
    #[must_use]
    pub fn with_cache(self, cache: &wgpu::PipelineCache) -> Self {
        Self { cache: Some(cache.clone()), ..self }
    }

    /// How many of the kernels are compiled, by this or by a frame, and how many there are.
    pub fn progress(&self) -> (usize, usize) {
        (self.wanted.iter().filter(|&&kernel| self.kernels.is_compiled(kernel)).count(), self.wanted.len())
    }

    /// Compiles one more kernel, for a host without threads. Returns false if none was left.
    pub fn compile_next(&self) -> bool {
        let next = self.wanted.iter().find(|&&kernel| !self.kernels.is_compiled(kernel));
        next.map(|&kernel| self.kernels.pipeline(kernel, self.cache.as_ref())).is_some()
    }

    /// [`compile_next`](Self::compile_next) for a browser, which compiles in the background and would otherwise seem to
    /// be done at once. The future waits until the device has caught up. Outside a browser it blocks meanwhile.
    ///
    /// # Errors
    /// The device was lost.
    pub async fn compile_next_async(&self) -> Result<bool> {
        let was_left = self.compile_next();
        waiting::until_idle(&self.device, &self.queue).await.map(|()| was_left)
    }

    /// Compiles all that are left, and reports the [progress](Self::progress) after each.
    pub fn compile_all(&self, mut report: impl FnMut(usize, usize)) {
        while self.compile_next() {
            let (done, total) = self.progress();
            report(done, total);
        }
    }
}

impl fmt::Debug for Compiler {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("Compiler").field("progress", &self.progress()).finish_non_exhaustive()
    }
}
