//! All that knows of Node.

mod relay;
mod sealed_id;
#[cfg(feature = "testbed")]
mod testbed;
