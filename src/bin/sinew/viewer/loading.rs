//! Compiles the kernels beside the frames, so that no hit or collider stalls the picture later.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::thread::JoinHandle;

use sinew::Compiler;

pub struct Loading {
    compiler: Compiler,
    is_cancelled: Arc<AtomicBool>,
    thread: Option<JoinHandle<()>>,
}

impl Loading {
    pub fn start(compiler: Compiler) -> Self {
        let is_cancelled = Arc::new(AtomicBool::new(false));
        let thread = compile(compiler.clone(), is_cancelled.clone());
        Self { compiler, is_cancelled, thread }
    }

    /// How many kernels are done and how many there are, until all are.
    pub fn progress(&self) -> Option<(usize, usize)> {
        Some(self.compiler.progress()).filter(|(done, total)| done < total)
    }
}

#[cfg(not(target_arch = "wasm32"))]
fn compile(compiler: Compiler, is_cancelled: Arc<AtomicBool>) -> Option<JoinHandle<()>> {
    Some(std::thread::spawn(move || while !is_cancelled.load(Relaxed) && compiler.compile_next() {}))
}

/// A browser has no threads to give, and compiles in a process of its own.
#[cfg(target_arch = "wasm32")]
fn compile(compiler: Compiler, is_cancelled: Arc<AtomicBool>) -> Option<JoinHandle<()>> {
    use crate::page;

    wasm_bindgen_futures::spawn_local(async move {
        while !is_cancelled.load(Relaxed) {
            let (done, total) = compiler.progress();
            page::show_progress("Compiling kernels", done, total);
            match compiler.compile_next_async().await {
                Ok(true) => {}
                Ok(false) => return page::become_ready(None),
                Err(error) => return page::fail(&error.to_string()),
            }
        }
    });
    None
}

/// A driver may crash if the process ends while it is compiling.
impl Drop for Loading {
    fn drop(&mut self) {
        self.is_cancelled.store(true, Relaxed);
        let _ = self.thread.take().map(JoinHandle::join);
    }
}
