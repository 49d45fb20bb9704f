//! What the web demo's page does for the program, in place of a terminal. `web/page.js` has the other side.

use wasm_bindgen::prelude::wasm_bindgen;

#[wasm_bindgen(raw_module = "./page.js")]
extern "C" {
    /// A line of a command's output.
    pub fn print(line: &str);

    /// A warning, or an error that the viewer survives.
    pub fn note(line: &str);

    /// An error that has stopped the viewer.
    pub fn fail(cause: &str);

    #[wasm_bindgen(js_name = showTitle)]
    pub fn show_title(title: &str);

    #[wasm_bindgen(js_name = showProgress)]
    pub fn show_progress(what: &str, done: usize, total: usize);

    /// The kernels are compiled or a command has ended, so another command may start. A benchmark leaves its JSON.
    #[wasm_bindgen(js_name = becomeReady)]
    pub fn become_ready(json: Option<String>);

    /// Browsers tell the vendor and the architecture, which wgpu does not pass on.
    #[wasm_bindgen(js_name = adapterName)]
    pub fn adapter_name() -> String;
}
