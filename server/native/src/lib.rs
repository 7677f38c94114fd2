//! Sotto's Node addon. Only `bindings` knows of Node; `../index.ts` is its one caller.

mod aead;
mod bindings;
mod hpke;
mod sealed_id;
#[cfg(test)]
mod testing;
