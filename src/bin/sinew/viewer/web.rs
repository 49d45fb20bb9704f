//! What the web demo's page can ask of the viewer. `docs/web.md` describes the page, and `web/main.js` is the caller.

use std::cell::RefCell;

use clap::Parser;
use sinew::{Error, Result};
use wasm_bindgen::prelude::{JsError, wasm_bindgen};
use web_sys::HtmlCanvasElement;
use winit::event_loop::EventLoop;
use winit::platform::web::{EventLoopExtWebSys, WindowAttributesExtWebSys};
use winit::window::Window;

use super::app::{App, no_window};
use super::controls::Request;
use crate::session::Gpu;
use crate::{Cli, Command, bench, check, page};

thread_local! {
    /// They wait here for the next frame.
    static REQUESTS: RefCell<Vec<Request>> = RefCell::default();
}

pub fn take_requests() -> Vec<Request> {
    REQUESTS.take()
}

/// Starts the viewer on a canvas, with the words that follow `sinew` on a command line.
#[wasm_bindgen]
pub fn view(canvas: HtmlCanvasElement, words: Vec<String>) -> Result<(), JsError> {
    std::panic::set_hook(Box::new(|panic| page::fail(&panic.to_string())));
    let Command::View(arguments) = parse(&words)? else { return Err(JsError::new("the command must be `view`")) };
    let scene = arguments.scene.open()?;
    // The page sizes the canvas, and the browser keeps its shortcuts.
    let window = Window::default_attributes().with_canvas(Some(canvas)).with_prevent_default(false);
    EventLoop::new().map_err(no_window)?.spawn_app(App::new(window, arguments, scene));
    Ok(())
}

/// Keeps a dropped file, for [`open`] and for the files that name it.
#[wasm_bindgen(js_name = addFile)]
pub fn add_file(path: &str, bytes: Vec<u8>) {
    sinew::import::add_file(path, bytes);
}

/// Opens a file that was added, as a scene, a character or a clip.
#[wasm_bindgen]
pub fn open(path: &str) {
    REQUESTS.with_borrow_mut(|requests| requests.push(Request::Open(path.into())));
}

/// Runs `check` or `bench` on the viewer's device. The viewer stands still meanwhile, so as not to disturb the timings.
#[wasm_bindgen]
pub fn run(words: Vec<String>) {
    REQUESTS.with_borrow_mut(|requests| requests.push(Request::Command(words)));
}

pub async fn run_command(words: &[String], gpu: &Gpu) {
    let outcome = match parse(words) {
        Ok(Command::Check) => check::compare(gpu).await.map(|()| None),
        Ok(Command::Bench(arguments)) => bench::run_on_page(&arguments, gpu).await.map(Some),
        Ok(_) => Err(Error::invalid("command", "a page runs only `check` and `bench`")),
        Err(error) => Err(error),
    };
    page::become_ready(outcome.inspect_err(|error| page::print(&format!("error: {error}"))).ok().flatten());
}

fn parse(words: &[String]) -> Result<Command> {
    let cli = Cli::try_parse_from(std::iter::once("sinew").chain(words.iter().map(String::as_str)));
    // After its first line, clap's advice is about a terminal.
    let cause = |error: clap::Error| error.to_string().lines().next().unwrap_or_default().replace("error: ", "");
    let cli = cli.map_err(|error| Error::invalid("options", cause(error)))?;
    cli.command.ok_or_else(|| Error::invalid("command", "none was given"))
}
