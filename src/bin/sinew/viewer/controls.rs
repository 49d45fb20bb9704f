//! What the user has chosen, through the panel or the keys.

use std::path::PathBuf;

use winit::keyboard::KeyCode;

use crate::session::BackendKind;

const SLOW_MOTION: f32 = 0.15;

pub const HELP: [(&str, &str); 20] = [
    ("click", "shoot"),
    ("drag a limb", "pull it"),
    ("B", "drop a bomb"),
    ("C, V", "throw a crate, sever a limb"),
    ("G", "get everyone up"),
    ("drag elsewhere", "turn (right button: anywhere)"),
    ("middle drag", "pan"),
    ("wheel", "zoom"),
    ("W A S D Q E", "move; Shift is faster"),
    ("F", "orbit or fly"),
    ("Z", "frame the crowd"),
    ("Space", "pause"),
    ("N", "one step"),
    ("T", "slow motion"),
    ("R", "reset"),
    ("X", "switch GPU and CPU"),
    ("1 to 6", "mesh and debug drawing"),
    ("PgUp PgDn", "another scene"),
    ("O, or drop a file", "open a scene, character or clip"),
    if cfg!(target_arch = "wasm32") {
        ("H, P", "this help, the panel")
    } else {
        ("H, P, Ctrl+Q", "this help, the panel, quit")
    },
];

/// Something to do once, at the start of the next frame.
#[derive(Clone, Debug, PartialEq)]
pub enum Request {
    Reset,
    Step,
    Frame,
    GetUp,
    /// The sliders for strength or assist have moved.
    Muscles,
    Backend(BackendKind),
    OtherBackend,
    Count(u32),
    /// A built-in name or any file.
    Open(PathBuf),
    /// So many places on among the built-in scenes.
    Leaf(isize),
    Clip(String),
    /// The page wants `check` or `bench`, with these words.
    #[cfg(target_arch = "wasm32")]
    Command(Vec<String>),
}

#[derive(Clone, Copy)]
pub enum Layer {
    Mesh,
    Capsules,
    Joints,
    Limits,
    Contacts,
    Balance,
}

impl Layer {
    pub const NAMES: [&str; 6] = ["mesh", "capsules", "joints", "limits", "contacts", "balance"];
}

pub struct Controls {
    pub requests: Vec<Request>,
    pub paused: bool,
    /// Simulated seconds per second.
    pub speed: f32,
    /// Scales shots, bombs and the mass of crates.
    pub power: f32,
    /// These two are none while the scene's own hold.
    pub strength: Option<f32>,
    pub assist: Option<f32>,
    pub substeps: u32,
    pub sweeps: u32,
    pub count: u32,
    /// Whether the camera is a viewpoint for the simulation's level of detail.
    pub saves_on_distance: bool,
    pub flies: bool,
    /// By [`Layer`].
    pub layers: [bool; Layer::NAMES.len()],
    pub shows_help: bool,
    pub shows_panel: bool,
    /// The panel's file field, and whether it is to take the keyboard.
    pub path: String,
    pub wants_path: bool,
    /// Why the last request was refused.
    pub complaint: Option<String>,
}

impl Controls {
    pub fn new(settings: &sinew::Settings, count: u32) -> Self {
        Self {
            requests: Vec::new(),
            paused: false,
            speed: 1.0,
            power: 1.0,
            strength: None,
            assist: None,
            substeps: settings.substeps,
            sweeps: settings.sweeps,
            count,
            saves_on_distance: true,
            flies: false,
            layers: [true, false, false, false, false, false],
            shows_help: true,
            shows_panel: true,
            path: String::new(),
            wants_path: false,
            complaint: None,
        }
    }

    pub fn shows(&self, layer: Layer) -> bool {
        self.layers[layer as usize]
    }

    /// Keys go by their place on the keyboard, so that W, A, S and D lie together in every layout.
    pub fn press(&mut self, key: KeyCode) {
        use KeyCode::*;
        match key {
            Space => self.paused ^= true,
            KeyT => self.speed = if self.speed < 1.0 { 1.0 } else { SLOW_MOTION },
            KeyF => self.flies ^= true,
            KeyH | F1 => self.shows_help ^= true,
            KeyP => self.shows_panel ^= true,
            KeyO => (self.shows_panel, self.wants_path) = (true, true),
            KeyN => self.requests.push(Request::Step),
            KeyR => self.requests.push(Request::Reset),
            KeyG => self.requests.push(Request::GetUp),
            KeyZ => self.requests.push(Request::Frame),
            KeyX => self.requests.push(Request::OtherBackend),
            PageUp => self.requests.push(Request::Leaf(-1)),
            PageDown => self.requests.push(Request::Leaf(1)),
            _ => {
                let digits = [Digit1, Digit2, Digit3, Digit4, Digit5, Digit6];
                self.layers.iter_mut().zip(digits).for_each(|(layer, digit)| *layer ^= digit == key);
            }
        }
    }
}
