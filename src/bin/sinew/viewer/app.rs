//! The event loop's side of the viewer.
//!
//! Starting the viewer and carrying out requests may wait for the device. On a desktop they block. A browser cannot, so
//! there a task takes the viewer away until it is done, and the window's events are kept for its return.

use std::cell::Cell;
use std::rc::Rc;
use std::sync::Arc;
use std::time::Duration;

use sinew::scene::Scene;
use sinew::{Error, Result};
use web_time::Instant;
use winit::application::ApplicationHandler;
use winit::event::WindowEvent;
use winit::event_loop::{ActiveEventLoop, ControlFlow};
use winit::window::{Window, WindowAttributes, WindowId};

use super::{Arguments, Viewer};

/// How often a hidden window is tried again.
const HIDDEN_WAIT: Duration = Duration::from_millis(100);

pub fn no_window(cause: impl std::fmt::Display) -> Error {
    // winit puts the place in its own source before the cause.
    let cause = cause.to_string();
    let cause =
        cause.strip_prefix("os error at ").and_then(|rest| rest.split_once(": ")).map_or(&*cause, |parts| parts.1);
    Error::invalid("display", format!("no window can be opened ({cause}); `sinew render` draws without one"))
}

pub struct App {
    /// Until there is a window.
    start: Option<(WindowAttributes, Arguments, Scene)>,
    viewer: Option<Viewer>,
    /// Where a task leaves the viewer.
    returned: Rc<Cell<Option<Result<Viewer>>>>,
    /// The events that the viewer has yet to see.
    unseen: Vec<WindowEvent>,
    pub outcome: Result<()>,
}

impl App {
    pub fn new(window: WindowAttributes, arguments: Arguments, scene: Scene) -> Self {
        let start = Some((window, arguments, scene));
        Self { start, viewer: None, returned: Rc::default(), unseen: Vec::new(), outcome: Ok(()) }
    }

    fn finish(&mut self, events: &ActiveEventLoop, outcome: Result<()>) {
        (self.viewer, self.outcome) = (None, outcome);
        #[cfg(target_arch = "wasm32")]
        self.outcome.as_ref().err().into_iter().for_each(|error| crate::page::fail(&error.to_string()));
        events.exit();
    }

    fn start_task(&self, window: Arc<Window>, work: impl Future<Output = Result<Viewer>> + 'static) {
        let returned = self.returned.clone();
        spawn(async move {
            returned.set(Some(work.await));
            window.request_redraw();
        });
    }

    fn take_back(&mut self) -> Result<()> {
        if let Some(viewer) = self.returned.take() {
            self.viewer = Some(viewer?);
        }
        Ok(())
    }

    fn see(&mut self, event: WindowEvent) -> Result<()> {
        let is_frame = event == WindowEvent::RedrawRequested;
        if !is_frame {
            self.unseen.push(event);
        } else if let Some(mut viewer) = self.viewer.take_if(Viewer::has_requests) {
            self.start_task(viewer.canvas.window.clone(), async move {
                viewer.carry_out_requests().await;
                Ok(viewer)
            });
        }
        self.take_back()?;
        let Some(viewer) = &mut self.viewer else { return Ok(()) };
        for event in self.unseen.drain(..) {
            viewer.gui.see(&viewer.canvas.window, &event);
            viewer.see(&event)?;
        }
        if is_frame { viewer.frame() } else { Ok(()) }
    }
}

impl ApplicationHandler for App {
    fn resumed(&mut self, events: &ActiveEventLoop) {
        let Some((window, arguments, scene)) = self.start.take() else { return };
        let started = events.create_window(window).map_err(no_window).map(Arc::new).and_then(|window| {
            self.start_task(window.clone(), Viewer::new(window, arguments, scene));
            self.take_back()
        });
        if started.is_err() {
            self.finish(events, started);
        }
    }

    fn window_event(&mut self, events: &ActiveEventLoop, _: WindowId, event: WindowEvent) {
        if events.exiting() {
            return;
        }
        let is_closed = matches!(event, WindowEvent::CloseRequested | WindowEvent::Destroyed);
        let outcome = if is_closed { Ok(()) } else { self.see(event) };
        if is_closed || outcome.is_err() || self.viewer.as_ref().is_some_and(|viewer| viewer.input.asks_to_quit()) {
            self.finish(events, outcome);
        }
    }

    fn about_to_wait(&mut self, events: &ActiveEventLoop) {
        events.set_control_flow(ControlFlow::Wait);
        let Some(viewer) = &self.viewer else { return };
        let due = viewer.last_frame + HIDDEN_WAIT;
        if viewer.is_hidden && Instant::now() < due {
            events.set_control_flow(ControlFlow::WaitUntil(due));
        } else {
            viewer.canvas.window.request_redraw();
        }
    }
}

#[cfg(not(target_arch = "wasm32"))]
fn spawn(task: impl Future<Output = ()>) {
    pollster::block_on(task);
}

/// Most requests never wait. Starting them here and now spares the frame that they would otherwise miss.
#[cfg(target_arch = "wasm32")]
fn spawn(task: impl Future<Output = ()> + 'static) {
    use std::task::{Context, Waker};

    let mut task = Box::pin(task);
    if task.as_mut().poll(&mut Context::from_waker(Waker::noop())).is_pending() {
        wasm_bindgen_futures::spawn_local(task);
    }
}
