//! Props, held things, springs and severed limbs, on both back ends.

mod falling;
mod held;
mod mirrors;
mod saving;
mod severing;
mod springs;
mod stage;
#[path = "../physics/support.rs"]
mod support;
mod throwing;
mod weapons;
