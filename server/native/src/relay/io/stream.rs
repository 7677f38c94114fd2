//! One client's TCP or TLS connection.

use std::io::{self, ErrorKind, Read, Write};
use std::sync::Arc;

use mio::net::TcpStream;
use rustls::crypto::aws_lc_rs::default_provider;
use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, PrivateKeyDer};
use rustls::server::NoServerSessionStorage;
use rustls::{ServerConfig, ServerConnection};

use crate::relay::access::wire::frame_length;
use crate::relay::config::Invalid;
use crate::relay::context::{Client, Dropped, Millis, Outcome};

/// Beyond this, whole messages are dropped: late media is of no use.
pub const MAX_UNSENT: usize = 64 << 10;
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

pub struct Stream {
    pub client: Client,
    /// When it connected, or was last seen to have an allocation.
    pub useful_at: Millis,
    socket: TcpStream,
    tls: Option<Box<ServerConnection>>,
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
    pub fn new(
        now: Millis,
        client: Client,
        socket: TcpStream,
        tls: Option<Tls>,
    ) -> io::Result<Self> {
        socket.set_nodelay(true)?;
        socket2::SockRef::from(&socket).set_send_buffer_size(MAX_UNSENT)?;
        let tls = tls
            .map(ServerConnection::new)
            .transpose()
            .map_err(io::Error::other)?
            .map(Box::new);
        Ok(Self {
            client,
            useful_at: now,
            socket,
            tls,
            unread: Vec::new(),
            unsent: Vec::new(),
        })
    }

    /// Gives TLS the start of the handshake, which someone else has read from the socket.
    pub fn catch_up(&mut self, mut read: &[u8]) -> io::Result<()> {
        let tls = self.tls.as_mut().ok_or(ErrorKind::InvalidInput)?;
        while tls.read_tls(&mut read)? > 0 {
            tls.process_new_packets().map_err(io::Error::other)?;
            // An empty read would pass for the end of the connection.
            if read.is_empty() {
                break;
            }
        }
        Ok(())
    }

    /// Reads once, and hands over each whole message. Tells whether more may be waiting. Any error,
    /// the stream's end among them, is the end of the connection.
    pub fn read(&mut self, mut deliver: impl FnMut(&[u8])) -> io::Result<bool> {
        let count = if let Some(tls) = &mut self.tls {
            let count = unless_blocked(tls.read_tls(&mut self.socket))?;
            tls.process_new_packets().map_err(io::Error::other)?;
            // It ends without blocking only at the client's `close_notify`.
            unless_blocked(tls.reader().read_to_end(&mut self.unread))?.map_or(count, |_| Some(0))
        } else {
            let mut buffer = [0; READ_SIZE];
            let count = unless_blocked(self.socket.read(&mut buffer))?;
            self.unread
                .extend_from_slice(buffer.get(..count.unwrap_or(0)).unwrap_or_default());
            count
        };
        let mut rest = self.unread.as_slice();
        while let Some(length) = frame_length(rest).or(Err(ErrorKind::InvalidData))? {
            let (message, after) = rest.split_at(length);
            deliver(message);
            rest = after;
        }
        self.unread.drain(..self.unread.len() - rest.len());
        if count == Some(0) {
            Err(ErrorKind::UnexpectedEof.into())
        } else {
            Ok(count.is_some())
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
            let taken = match &mut self.tls {
                Some(tls) if tls.wants_write() => {
                    match unless_blocked(tls.write_tls(&mut self.socket))? {
                        Some(1..) => continue,
                        _ => 0,
                    }
                }
                _ if self.unsent.is_empty() => 0,
                Some(tls) => tls.writer().write(&self.unsent)?,
                None => unless_blocked(self.socket.write(&self.unsent))?.unwrap_or(0),
            };
            if taken == 0 {
                return Ok(());
            }
            self.unsent.drain(..taken);
        }
    }
}
