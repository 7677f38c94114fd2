//! Reads test vectors.

use std::fs;
use std::io::ErrorKind;
use std::path::Path;

use serde_json::Value;

/// `path` starts at the project's root. Gives `None` only if there is no such file.
pub fn read_json(path: &str) -> Option<Value> {
    let mut folders = Path::new(env!("CARGO_MANIFEST_DIR")).ancestors();
    let root = folders.find(|at| at.join("package.json").exists()).unwrap();
    match fs::read(root.join(path)) {
        Err(error) if error.kind() == ErrorKind::NotFound => None,
        bytes => Some(serde_json::from_slice(&bytes.unwrap()).unwrap()),
    }
}

pub fn from_hex(text: &Value) -> Vec<u8> {
    hex::decode(text.as_str().unwrap()).unwrap()
}
