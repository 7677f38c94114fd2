//! The relay (`docs/relay-protocol.md`). `node::Node` is the whole protocol as a state machine:
//! packets and the time go in, packets and the next deadline come out. Only `io` has sockets,
//! threads and a clock.

mod access;
pub mod config;
pub mod context;
mod crypto;
mod exit;
pub mod io;
mod limits;
mod mesh;
pub mod node;
mod rate;
mod session;
#[cfg(feature = "testbed")]
pub mod testbed;
