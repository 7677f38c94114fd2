//! Reads test vectors.

use std::fs;
use std::io::ErrorKind;
use std::path::Path;

use serde_json::Value;

/// `path` starts at the project's root. Gives `None` only if there is no such file.
pub fn read_json(path: &str) -> Option<Value> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("../..");
    match fs::read(root.join(path)) {
        Err(error) if error.kind() == ErrorKind::NotFound => None,
        bytes => Some(serde_json::from_slice(&bytes.unwrap()).unwrap()),
    }
}

pub fn from_hex(text: &Value) -> Vec<u8> {
    hex::decode(text.as_str().unwrap()).unwrap()
}
