//! The pointer and the held keys.
//!
//! Events are acted on as they come, not once a frame, so that a slow frame loses no click and no part of a drag.

use std::collections::HashSet;

use sinew::Result;
use sinew::glam::{DVec3, Vec2};
use winit::event::{ElementState, KeyEvent, MouseButton, MouseScrollDelta, WindowEvent};
use winit::keyboard::{KeyCode, PhysicalKey};

use super::Viewer;
use super::controls::Request;
use super::tools::{Deed, Sight};

/// A press that moves further than this is a drag, not a click.
const CLICK_PIXELS: f32 = 5.0;
const PIXELS_PER_NOTCH: f32 = 50.0;
const HASTE: f64 = 4.0;

struct Press {
    button: MouseButton,
    start: Vec2,
    is_drag: bool,
}

#[derive(Default)]
pub struct Input {
    pointer: Vec2,
    press: Option<Press>,
    held: HashSet<KeyCode>,
}

impl Input {
    /// Right, up and back.
    pub fn heading(&self) -> DVec3 {
        use KeyCode::*;
        let is_held = |key: KeyCode| f64::from(self.held.contains(&key));
        let axes = [[KeyD, KeyA], [KeyE, KeyQ], [KeyS, KeyW]].map(|[more, less]| is_held(more) - is_held(less));
        DVec3::from(axes) * if is_held(ShiftLeft) + is_held(ShiftRight) > 0.0 { HASTE } else { 1.0 }
    }

    pub fn asks_to_quit(&self) -> bool {
        let modifiers = [KeyCode::ControlLeft, KeyCode::ControlRight, KeyCode::SuperLeft, KeyCode::SuperRight];
        let is_pressed = self.held.contains(&KeyCode::KeyQ) && modifiers.iter().any(|key| self.held.contains(key));
        is_pressed && !cfg!(target_arch = "wasm32")
    }
}

impl Viewer {
    pub(super) fn see(&mut self, event: &WindowEvent) -> Result<()> {
        let is_over_gui = self.gui.covers(self.input.pointer.into());
        match *event {
            WindowEvent::CursorMoved { position, .. } => {
                self.move_pointer(Vec2::new(position.x as f32, position.y as f32))
            }
            WindowEvent::MouseInput { state: ElementState::Pressed, button, .. } if !is_over_gui => {
                self.press(button)?
            }
            WindowEvent::MouseInput { state: ElementState::Released, button, .. } => self.release(button)?,
            WindowEvent::MouseWheel { delta, .. } if !is_over_gui => self.camera.zoom(match delta {
                MouseScrollDelta::LineDelta(_, notches) => notches,
                MouseScrollDelta::PixelDelta(pixels) => pixels.y as f32 / PIXELS_PER_NOTCH,
            }),
            WindowEvent::KeyboardInput { ref event, is_synthetic: false, .. } => self.key(event)?,
            WindowEvent::DroppedFile(ref path) => self.controls.requests.push(Request::Open(path.clone())),
            WindowEvent::Focused(false) => {
                self.input = Input { pointer: self.input.pointer, ..Input::default() };
                self.play.let_go();
            }
            _ => {}
        }
        Ok(())
    }

    /// Where the left button is being dragged to.
    pub(super) fn pull(&self) -> Option<Sight> {
        self.input
            .press
            .as_ref()
            .filter(|press| press.is_drag && press.button == MouseButton::Left)
            .map(|_| self.sight())
    }

    fn sight(&self) -> Sight {
        Sight::new(self.camera.viewpoint(), self.input.pointer.into(), self.canvas.size())
    }

    fn move_pointer(&mut self, to: Vec2) {
        let moved = to - std::mem::replace(&mut self.input.pointer, to);
        let Some(press) = &mut self.input.press else { return };
        press.is_drag |= to.distance(press.start) > CLICK_PIXELS;
        match press.button {
            MouseButton::Left if !(press.is_drag && self.play.tools.is_empty_handed()) => {}
            MouseButton::Middle => self.camera.pan(moved, self.canvas.size()),
            _ => self.camera.turn(moved, self.controls.flies),
        }
    }

    fn press(&mut self, button: MouseButton) -> Result<()> {
        if self.input.press.is_some() {
            return Ok(());
        }
        self.input.press = Some(Press { button, start: self.input.pointer, is_drag: false });
        let sight = self.sight();
        if button == MouseButton::Left { self.play.tools.reach(&mut self.play.session.world, sight) } else { Ok(()) }
    }

    fn release(&mut self, button: MouseButton) -> Result<()> {
        let Some(press) = self.input.press.take_if(|press| press.button == button) else { return Ok(()) };
        self.play.let_go();
        if button == MouseButton::Left && !press.is_drag { self.aim(Deed::Shoot) } else { Ok(()) }
    }

    fn aim(&mut self, deed: Deed) -> Result<()> {
        let sight = self.sight();
        self.play.tools.aim(&mut self.play.session.world, deed, sight)
    }

    fn key(&mut self, event: &KeyEvent) -> Result<()> {
        let PhysicalKey::Code(key) = event.physical_key else { return Ok(()) };
        if !event.state.is_pressed() {
            self.input.held.remove(&key);
        } else if !self.gui.context.text_edit_focused() && (!event.repeat || key == KeyCode::KeyN) {
            self.input.held.insert(key);
            self.controls.press(key);
            match key {
                KeyCode::KeyB => self.aim(Deed::Bomb)?,
                KeyCode::KeyC => self.aim(Deed::Throw)?,
                KeyCode::KeyV => self.aim(Deed::Sever)?,
                _ => {}
            }
        }
        Ok(())
    }
}
