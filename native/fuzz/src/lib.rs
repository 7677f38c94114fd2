//! The addon's sources without their bindings to Node. As a `cdylib` it cannot be a dependency.
#![allow(unused, reason = "only the addon's own build can tell")]
#![allow(clippy::missing_panics_doc, clippy::must_use_candidate)]

#[path = "../../src"]
mod addon {
    pub mod aead;
    #[cfg(test)]
    pub mod fuzz;
    pub mod hpke;
    pub mod relay;
    pub mod sealed_id;
    #[cfg(test)]
    pub mod testing;
}

use addon::{aead, fuzz, hpke, relay, sealed_id, testing};
pub use fuzz::{exit, link, mesh, route_header, sealed_id, session, turn_framing, turn_server};
