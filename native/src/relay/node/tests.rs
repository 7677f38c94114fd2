//! Whole relay networks on a fake clock. The seeds fix the topology, the loss and the inputs; keys
//! and the relays' own timing stay random.

mod calls;
pub mod fuzz;
mod guards;
mod headers;
mod links;
mod memory;
mod phone;
mod quotas;
mod requests;
pub mod sim;
mod turn;
