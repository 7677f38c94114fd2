//! Sotto's Node addon. Only `bindings` knows of Node.

mod aead;
mod bindings;
#[cfg(test)]
mod fuzz;
mod hpke;
mod relay;
mod sealed_id;
#[cfg(test)]
mod testing;
