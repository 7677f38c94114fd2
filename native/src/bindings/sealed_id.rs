//! Carries values between JavaScript and the other modules, and decides on which thread they run.
//! An ID that does not open is `null`, whatever the cause.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;

use aws_lc_rs::error::Unspecified;
use napi::bindgen_prelude::{AsyncTask, Uint8Array};
use napi::{Env, Error, Result, Status, Task};
use napi_derive::napi;

use crate::sealed_id;

/// Anyone can send an ID, and a panic that reached Node would abort the process.
fn attempt(open: impl FnOnce() -> std::result::Result<Vec<u8>, Unspecified>) -> Option<Vec<u8>> {
    catch_unwind(AssertUnwindSafe(open)).ok()?.ok()
}

#[napi(string_enum = "lowercase")]
pub enum Suite {
    Rsa,
    Ecies,
}

#[napi(object)]
pub struct KeyEntry {
    pub suite: Suite,
    pub id: u16,
    pub private_key: Uint8Array,
}

#[napi]
pub struct Keyring {
    keys: Arc<sealed_id::Keyring>,
}

#[napi]
impl Keyring {
    #[napi(constructor)]
    pub fn new(context: &[u8], keys: Vec<KeyEntry>) -> Result<Self> {
        let mut keyring = sealed_id::Keyring::new(context);
        for key in keys {
            match key.suite {
                Suite::Rsa => keyring.add_rsa(key.id, &key.private_key),
                Suite::Ecies => keyring.add_ecies(key.id, &key.private_key),
            }
            .map_err(|_| Error::new(Status::InvalidArg, "A private key is malformed"))?;
        }
        let keys = Arc::new(keyring);
        Ok(Self { keys })
    }

    /// RSA would hold up the event loop for most of a millisecond, so it runs on the thread pool.
    /// The bytes are copied, as JavaScript may change them meanwhile.
    #[napi]
    pub fn open_rsa(&self, header: &[u8], body: &[u8]) -> AsyncTask<OpenRsa> {
        AsyncTask::new(OpenRsa {
            keys: Arc::clone(&self.keys),
            header: header.to_vec(),
            body: body.to_vec(),
        })
    }

    /// Runs in place, like `open_aes`: the trip to the thread pool costs about as much as the work.
    #[napi]
    pub fn open_ecies(&self, header: &[u8], body: &[u8]) -> Option<Uint8Array> {
        attempt(|| self.keys.open_ecies(header, body)).map(Into::into)
    }

    #[napi]
    pub fn open_aes(&self, header: &[u8], body: &[u8], secret: &[u8]) -> Option<Uint8Array> {
        attempt(|| self.keys.open_aes(header, body, secret)).map(Into::into)
    }
}

pub struct OpenRsa {
    keys: Arc<sealed_id::Keyring>,
    header: Vec<u8>,
    body: Vec<u8>,
}

impl Task for OpenRsa {
    type Output = Option<Vec<u8>>;
    type JsValue = Option<Uint8Array>;

    fn compute(&mut self) -> Result<Self::Output> {
        Ok(attempt(|| self.keys.open_rsa(&self.header, &self.body)))
    }

    fn resolve(&mut self, _: Env, plaintext: Self::Output) -> Result<Self::JsValue> {
        Ok(plaintext.map(Into::into))
    }
}
