//! All that knows of Node.

mod relay;
mod sealed_id;
mod testbed;
