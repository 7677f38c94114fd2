//! The relay's fuzz targets: see `crate::fuzz`.

mod network;
mod parsers;

pub use network::{exit, mesh, turn_server};
pub use parsers::{link, route_header, session, turn_framing};

/// State that many inputs share, as key agreement takes longer than all that is fuzzed.
struct Reused<T> {
    state: Option<T>,
    uses: usize,
}

impl<T> Reused<T> {
    const NEW: Self = Self {
        state: None,
        uses: 0,
    };

    /// Every 500 uses, `renew` is given the old state and makes a new one.
    fn get(&mut self, renew: impl FnOnce(Option<T>) -> T) -> &mut T {
        if self.uses.is_multiple_of(500) {
            self.state = Some(renew(self.state.take()));
        }
        self.uses += 1;
        self.state.as_mut().unwrap()
    }
}
