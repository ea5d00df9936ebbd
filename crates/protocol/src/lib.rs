//! Remote players, both ways: those that our referee calls, over HTTP, in Node or in Python, and ours served to
//! other people's referees. `docs/writing-players.md` has the protocols.
//!
//! This crate is internal to anygame and is not an interface: use the `anygame` crate.

mod address_limit;
pub mod host;
pub mod http;
mod player_config;
mod player_files;
mod remote;
pub mod sandbox;
mod wire;

pub use address_limit::{AddressLimit, Admission};
pub use player_config::{ConfigError, Language, PlayerConfig, local_player, require_node, require_python};
pub use player_files::{FilesError, PlayerFile, PlayerFiles};
pub use remote::python::set_own_python;
