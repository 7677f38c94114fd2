//! One client's TCP or TLS connection.

use std::collections::VecDeque;
use std::io::{self, ErrorKind, Read, Write};
use std::sync::Arc;

use mio::net::TcpStream;
use rustls::crypto::aws_lc_rs::default_provider;
use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, PrivateKeyDer};
use rustls::server::{Acceptor, NoServerSessionStorage};
use rustls::{ServerConfig, ServerConnection};

use crate::relay::access::wire::frame_length;
use crate::relay::config::Invalid;
use crate::relay::context::{Client, Dropped, Millis, Outcome};
use crate::relay::limits::MAX_UNSENT;

const READ_SIZE: usize = 16 << 10;

pub type Tls = Arc<ServerConfig>;

/// Without resumption, whose tickets would link one client's calls.
pub fn tls_config(cert: &str, key: &str) -> Result<Tls, Invalid> {
    let build = || {
        let chain = CertificateDer::pem_slice_iter(cert.as_bytes())
            .collect::<Result<_, _>>()
            .ok()?;
        let key = PrivateKeyDer::from_pem_slice(key.as_bytes()).ok()?;
        let builder = ServerConfig::builder_with_provider(default_provider().into());
        builder
            .with_safe_default_protocol_versions()
            .ok()?
            .with_no_client_auth()
            .with_single_cert(chain, key)
            .ok()
    };
    let mut config = build().ok_or(Invalid(
        "The certificate and its key must be in PEM, and belong together.",
    ))?;
    config.session_storage = Arc::new(NoServerSessionStorage {});
    config.send_tls13_tickets = 0;
    Ok(Arc::new(config))
}

pub enum Layer {
    Plain,
    /// Until the `ClientHello` is whole, TLS costs nothing but the bytes of it.
    Greeting(Box<Acceptor>),
    Tls(Box<ServerConnection>),
}

impl Layer {
    pub fn greeting() -> Self {
        Self::Greeting(Box::default())
    }
}

pub struct Stream {
    pub client: Client,
    /// When it connected, or was last seen to have an allocation.
    pub useful_at: Millis,
    /// The messages that it has sent without an allocation.
    pub strays: usize,
    /// What someone else has read from the socket already.
    pub early: VecDeque<u8>,
    socket: TcpStream,
    layer: Layer,
    unread: Vec<u8>,
    unsent: Vec<u8>,
}

fn unless_blocked<T>(result: io::Result<T>) -> io::Result<Option<T>> {
    match result {
        Err(error) if error.kind() == ErrorKind::WouldBlock => Ok(None),
        result => result.map(Some),
    }
}

impl Stream {
    pub fn new(now: Millis, client: Client, socket: TcpStream, layer: Layer) -> io::Result<Self> {
        socket.set_nodelay(true)?;
        socket2::SockRef::from(&socket).set_send_buffer_size(MAX_UNSENT)?;
        Ok(Self {
            client,
            useful_at: now,
            strays: 0,
            early: VecDeque::new(),
            socket,
            layer,
            unread: Vec::new(),
            unsent: Vec::new(),
        })
    }

    /// Reads once, and hands over each whole message. `greet` is asked before a `ClientHello` is
    /// answered. Tells whether more may be waiting. Any error, the stream's end among them, is the
    /// end of the connection.
    pub fn read(
        &mut self,
        greet: impl FnOnce() -> io::Result<Tls>,
        mut deliver: impl FnMut(&[u8]) -> io::Result<()>,
    ) -> io::Result<bool> {
        let count = self.fill(greet)?;
        // Taken out, so that a message which causes a panic does not come again at every read.
        let mut unread = std::mem::take(&mut self.unread);
        let mut rest = unread.as_slice();
        while let Some(length) = frame_length(rest).or(Err(ErrorKind::InvalidData))? {
            let (message, after) = rest.split_at(length);
            deliver(message)?;
            rest = after;
        }
        unread.drain(..unread.len() - rest.len());
        self.unread = unread;
        if count == Some(0) {
            Err(ErrorKind::UnexpectedEof.into())
        } else {
            Ok(count.is_some())
        }
    }

    /// Gives the number of bytes that came, or `None` if none was waiting.
    fn fill(&mut self, greet: impl FnOnce() -> io::Result<Tls>) -> io::Result<Option<usize>> {
        let source: &mut dyn Read = if self.early.is_empty() {
            &mut self.socket
        } else {
            &mut self.early
        };
        match &mut self.layer {
            Layer::Plain => {
                let mut buffer = [0; READ_SIZE];
                let count = unless_blocked(source.read(&mut buffer))?;
                self.unread
                    .extend_from_slice(buffer.get(..count.unwrap_or(0)).unwrap_or_default());
                Ok(count)
            }
            Layer::Greeting(acceptor) => {
                let count = unless_blocked(acceptor.read_tls(source))?;
                let failure = |(error, _alert)| io::Error::other::<rustls::Error>(error);
                if let Some(hello) = acceptor.accept().map_err(failure)? {
                    let tls = hello.into_connection(greet()?).map_err(failure)?;
                    self.layer = Layer::Tls(Box::new(tls));
                }
                Ok(count)
            }
            Layer::Tls(tls) => {
                let count = unless_blocked(tls.read_tls(source))?;
                tls.process_new_packets().map_err(io::Error::other)?;
                // It ends without blocking only at the client's `close_notify`.
                let end = unless_blocked(tls.reader().read_to_end(&mut self.unread))?;
                Ok(end.map_or(count, |_| Some(0)))
            }
        }
    }

    pub fn queue(&mut self, message: &[u8]) -> Outcome {
        Dropped::Congestion.unless(self.unsent.len() + message.len() <= MAX_UNSENT)?;
        self.unsent.extend_from_slice(message);
        Ok(())
    }

    /// Writes as much as the socket takes.
    pub fn flush(&mut self) -> io::Result<()> {
        loop {
            let taken = match &mut self.layer {
                Layer::Tls(tls) if tls.wants_write() => {
                    match unless_blocked(tls.write_tls(&mut self.socket))? {
                        Some(1..) => continue,
                        _ => 0,
                    }
                }
                Layer::Greeting(_) => 0,
                _ if self.unsent.is_empty() => 0,
                Layer::Tls(tls) => tls.writer().write(&self.unsent)?,
                Layer::Plain => unless_blocked(self.socket.write(&self.unsent))?.unwrap_or(0),
            };
            if taken == 0 {
                return Ok(());
            }
            self.unsent.drain(..taken);
        }
    }
}
