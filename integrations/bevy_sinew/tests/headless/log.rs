//! Listens to the log, for errors and for wgpu's trace of each draw call.

use std::fmt::Debug;
use std::sync::{Mutex, MutexGuard, Once, PoisonError};

use bevy::log::Level;
use bevy::log::tracing::field::Field;
use bevy::log::tracing::{Event, Subscriber};
use bevy::log::tracing_subscriber::filter::Targets;
use bevy::log::tracing_subscriber::layer::Context;
use bevy::log::tracing_subscriber::prelude::*;
use bevy::log::tracing_subscriber::{Layer, registry};

pub struct Heard {
    pub errors: Vec<String>,
    /// A call that draws several times counts as the most that it may draw.
    pub draws: u32,
}

pub fn heard() -> MutexGuard<'static, Heard> {
    static HEARD: Mutex<Heard> = Mutex::new(Heard { errors: Vec::new(), draws: 0 });
    static START: Once = Once::new();
    let targets = Targets::new().with_default(Level::WARN).with_target("wgpu_core::command::render", Level::TRACE);
    START.call_once(|| registry().with(targets).with(Listener).init());
    HEARD.lock().unwrap_or_else(PoisonError::into_inner)
}

struct Listener;

impl<S: Subscriber> Layer<S> for Listener {
    fn on_event(&self, event: &Event<'_>, _: Context<'_, S>) {
        let mut message = String::new();
        event.record(&mut |field: &Field, value: &dyn Debug| {
            if field.name() == "message" {
                message = format!("{value:?}");
            }
        });
        match *event.metadata().level() {
            Level::ERROR => heard().errors.push(message),
            Level::WARN => println!("warning: {message}"),
            _ if !message.starts_with("RenderPass::") => {}
            _ if message.contains("draw_indirect") => heard().draws += last_number(&message),
            _ if message.starts_with("RenderPass::draw") => heard().draws += 1,
            _ => {}
        }
    }
}

fn last_number(message: &str) -> u32 {
    message.rsplit(' ').next().and_then(|word| word.parse().ok()).unwrap_or_else(|| panic!("no count in `{message}`"))
}
