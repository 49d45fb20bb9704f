//! Waiting for the device, which a browser allows only to a future.
//!
//! Work that waits is written once, as a future. Outside a browser that blocks instead of suspending, so it needs no
//! executor.

use std::task::{Context, Poll, Waker};

use crate::{Error, Result};

/// Waits until all that was submitted has finished, and its callbacks have run.
#[cfg(not(target_arch = "wasm32"))]
pub async fn until_idle(device: &wgpu::Device, _: &wgpu::Queue) -> Result<()> {
    device.poll(wgpu::PollType::wait_indefinitely()).map(drop).map_err(|error| Error::Device(error.to_string()))
}

/// Waits until all that was submitted has finished, and its callbacks have run.
#[cfg(target_arch = "wasm32")]
pub async fn until_idle(_: &wgpu::Device, queue: &wgpu::Queue) -> Result<()> {
    let (sender, done) = futures_channel::oneshot::channel();
    queue.on_submitted_work_done(move || _ = sender.send(()));
    done.await.map_err(|_| Error::Device("it stopped answering".into()))
}

/// Carries out work that has nothing to suspend for.
pub fn at_once<T>(work: impl Future<Output = Result<T>>) -> Result<T> {
    match std::pin::pin!(work).poll(&mut Context::from_waker(Waker::noop())) {
        Poll::Ready(outcome) => outcome,
        Poll::Pending => Err(Error::Device("it cannot be waited for here".into())),
    }
}

/// The blocking form of the method `name`, whose future is `work`. A browser refuses it before it has done anything.
pub fn blocking<T>(name: &str, work: impl Future<Output = Result<T>>) -> Result<T> {
    if cfg!(target_arch = "wasm32") {
        return Err(Error::invalid(format!("call of `{name}`"), format!("a browser cannot block; use `{name}_async`")));
    }
    at_once(work)
}
