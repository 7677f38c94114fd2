//! Runs a node on real sockets, on a thread of its own.

pub mod batch;
mod engine;
mod pending;
pub mod sockets;
pub mod stream;
pub mod streams;

use std::io;
use std::net::TcpStream;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::mpsc::{Receiver, Sender, TryRecvError, channel};
use std::thread::{self, JoinHandle};
use std::time::Duration;

use mio::Waker;

use self::engine::Engine;
use self::sockets::Sockets;
use self::streams::Streams;
use super::node::Node;

/// Waking costs a relay more than passing a packet on, so a busy one wakes only this often and then
/// takes all that has come. A packet that follows a longer silence waits for nothing.
pub const WAKE_GAP: Duration = Duration::from_millis(1);

type Job = Box<dyn FnOnce(&mut Engine) + Send>;

/// Dropping it stops the thread and closes the sockets.
pub struct Running {
    waker: Waker,
    thread: Option<(Sender<Job>, JoinHandle<()>)>,
}

impl Running {
    pub fn start(
        node: Node,
        sockets: Sockets,
        streams: Streams,
        wake_gap: Duration,
    ) -> io::Result<Self> {
        let (engine, waker) = Engine::new(node, sockets, streams, wake_gap)?;
        let (jobs, inbox) = channel();
        let thread = thread::Builder::new()
            .name("sotto-relay".into())
            .spawn(move || run(engine, &inbox))?;
        Ok(Self {
            waker,
            thread: Some((jobs, thread)),
        })
    }

    /// Runs `job` on the relay's thread between two batches, and waits for it.
    pub fn ask<T: Send + 'static>(
        &self,
        job: impl FnOnce(&mut Node, &mut Streams) -> T + Send + 'static,
    ) -> Option<T> {
        let (reply, result) = channel();
        let job: Job =
            Box::new(move |engine| drop(reply.send(job(&mut engine.node, &mut engine.streams))));
        self.thread.as_ref()?.0.send(job).ok()?;
        self.waker.wake().ok()?;
        result.recv().ok()
    }

    /// Hands over a TLS client that was accepted elsewhere, where `read` was taken from it. Does not wait.
    pub fn adopt(&self, socket: TcpStream, read: Vec<u8>) {
        let job: Job = Box::new(move |engine| engine.adopt(socket, read));
        if let Some((jobs, _)) = &self.thread {
            // If the thread has stopped, the job is dropped, and that closes the socket.
            let _ = jobs.send(job);
            let _ = self.waker.wake();
        }
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        if let Some((jobs, thread)) = self.thread.take() {
            drop(jobs);
            // Unwoken, the thread still stops within a second; and if it has panicked, it has stopped.
            let _ = self.waker.wake();
            let _ = thread.join();
        }
    }
}

/// A bug costs one batch or one job, not every call.
fn survive(engine: &mut Engine, work: impl FnOnce(&mut Engine)) {
    if catch_unwind(AssertUnwindSafe(|| work(engine))).is_err() {
        engine.node.cx.counters.internal_errors += 1;
        engine.node.cx.out.clear();
    }
}

fn run(mut engine: Engine, jobs: &Receiver<Job>) {
    loop {
        survive(&mut engine, Engine::turn);
        loop {
            match jobs.try_recv() {
                Ok(job) => survive(&mut engine, job),
                Err(TryRecvError::Empty) => break,
                Err(TryRecvError::Disconnected) => {
                    engine.node.close();
                    return engine.send();
                }
            }
        }
    }
}
