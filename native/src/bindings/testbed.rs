//! The other side of `testbed.ts`. Times are in microseconds.

use std::time::Duration;

use napi::Result;
use napi_derive::napi;

use crate::relay::context::MAX_PAYLOAD;
use crate::relay::testbed::{self, Treatment};

#[napi(string_enum = "lowercase")]
#[derive(Clone, Copy)]
pub enum Mode {
    Plain,
    Sealing,
    Opening,
}

#[napi]
pub struct Testbed(Option<testbed::Testbed>);

fn microseconds(time: Duration) -> f64 {
    time.as_secs_f64() * 1e6
}

#[napi]
impl Testbed {
    #[napi(constructor)]
    pub fn new() -> Result<Self> {
        Ok(Self(Some(testbed::Testbed::new()?)))
    }

    #[napi]
    pub fn round_trips(&mut self, size: u16, count: u32) -> Result<Vec<Vec<f64>>> {
        let times = self.ready_for(size)?.round_trips(size.into(), count)?;
        Ok(times
            .map(|times| times.into_iter().map(microseconds).collect())
            .into())
    }

    #[napi]
    pub fn transfer(&mut self, size: u16, count: u32, mode: Mode) -> Result<f64> {
        let treatment = match mode {
            Mode::Plain => Treatment::Plain,
            Mode::Sealing => Treatment::Sealing,
            Mode::Opening => Treatment::Opening,
        };
        Ok(microseconds(self.ready_for(size)?.transfer(
            size.into(),
            count,
            treatment,
        )?))
    }

    #[napi]
    pub fn close(&mut self) {
        self.0 = None;
    }

    fn ready_for(&mut self, size: u16) -> Result<&mut testbed::Testbed> {
        let testbed = self.0.as_mut().filter(|_| usize::from(size) <= MAX_PAYLOAD);
        testbed.ok_or_else(|| {
            napi::Error::from_reason("The testbed is closed, or the packets are too long.")
        })
    }
}
