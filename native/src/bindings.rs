//! All that knows of Node.

mod ed25519;
mod relay;
mod sealed_id;
#[cfg(feature = "testbed")]
mod testbed;
