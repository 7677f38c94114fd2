//! TURN's requests (RFC 8656), for UDP allocations.

use std::net::IpAddr;

use turn_types::attribute::RequestedTransport;
use turn_types::message::{ALLOCATE, CHANNEL_BIND, CREATE_PERMISSION, REFRESH};
use turn_types::stun::attribute::{
    AttributeStaticType, ErrorCode, Nonce, Username, XorMappedAddress,
};
use turn_types::stun::message::{BINDING, IntegrityKey, Message, MessageClass};

use super::Access;
use super::allocation::{Allocation, family_asked_by};
use super::auth::{Login, is_signed};
use super::grant::Grant;
use super::quota::{Claim, Room};
use super::tunnel::Tunnel;
use super::wire::{Transaction, unknown_attributes};
use crate::relay::context::{Client, Context, Dropped, Outcome};
use crate::relay::mesh::Mesh;
use crate::relay::session::Content;

/// Who has signed a request.
enum Signer {
    /// The credential that made the client's allocation, with its key.
    Owner(IntegrityKey),
    Other(Box<Login>),
}

impl Signer {
    fn key(&self) -> &IntegrityKey {
        match self {
            Self::Owner(key) => key,
            Self::Other(login) => &login.key,
        }
    }
}

impl Access {
    pub(super) fn on_request(
        &mut self,
        cx: &mut Context,
        mesh: &mut Mesh,
        client: Client,
        request: &Message,
    ) -> Outcome {
        let transaction = Transaction {
            client,
            method: request.method(),
            id: request.transaction_id(),
        };
        if request.has_method(BINDING) {
            // Only for a client that has an allocation: a stranger could aim the response.
            Dropped::Session.unless(self.serves(client))?;
            self.auth.may_challenge(cx.now, client)?;
            let mapped = XorMappedAddress::new(client.address, transaction.id);
            return transaction.respond(cx, MessageClass::Success, &[&mapped], None);
        }
        Dropped::Malformed.unless(matches!(
            request.method(),
            ALLOCATE | REFRESH | CREATE_PERMISSION | CHANNEL_BIND
        ))?;
        let signer = match self.authenticate(cx, client, request) {
            Ok(signer) => signer,
            Err(code) => {
                match self.allocation_of(client) {
                    // A call gets its next nonce even while forged requests use up the challenges.
                    Ok(own) if is_signed(request, &own.key) => own.count_request(cx.now)?,
                    _ => self.auth.may_challenge(cx.now, client)?,
                }
                return transaction.challenge(cx, code, &self.auth.nonce(cx.now, client));
            }
        };
        let unknown = unknown_attributes(request);
        if !unknown.is_empty() {
            return transaction.fail_on_unknown(cx, &unknown, signer.key());
        }

        let Signer::Other(login) = signer else {
            return self.on_own_request(cx, mesh, transaction, request);
        };
        // Sections 5 and 7.2. A browser that gets 437 for an Allocate tries another port.
        match (self.serves(client), request.has_method(ALLOCATE)) {
            (true, false) => transaction.fail(cx, ErrorCode::WRONG_CREDENTIALS, &login.key),
            (true, true) | (false, false) => {
                transaction.fail(cx, ErrorCode::ALLOCATION_MISMATCH, &login.key)
            }
            (false, true) => self
                .allocate(cx, mesh, transaction, request, &login)
                .or_else(|code| {
                    cx.counters.allocations_refused += 1;
                    transaction.fail(cx, code, &login.key)
                }),
        }
    }

    /// RFC 8489 section 9.2.4. An allocation keeps its key, which so outlasts the credential.
    fn authenticate(
        &mut self,
        cx: &mut Context,
        client: Client,
        request: &Message,
    ) -> Result<Signer, u16> {
        let (Ok(username), Some(nonce)) = (
            request.attribute::<Username>(),
            request.raw_attribute(Nonce::TYPE),
        ) else {
            return Err(ErrorCode::UNAUTHORIZED);
        };
        if !self.auth.is_fresh(cx.now, client, &nonce.value) {
            return Err(ErrorCode::STALE_NONCE);
        }
        let username = username.username();
        let signer = match self.allocation_of(client) {
            Ok(own) if own.username == username => {
                is_signed(request, &own.key).then(|| Signer::Owner(own.key.clone()))
            }
            _ => {
                let login = self.auth.log_in(cx, request, username);
                login.map(|login| Signer::Other(login.into()))
            }
        };
        cx.counters.auth_failures += u64::from(signer.is_none());
        signer.ok_or(ErrorCode::UNAUTHORIZED)
    }

    /// Section 7.2. The response waits for the exit.
    fn allocate(
        &mut self,
        cx: &mut Context,
        mesh: &mut Mesh,
        transaction: Transaction,
        request: &Message,
        login: &Login,
    ) -> Result<(), u16> {
        let transport = request
            .attribute::<RequestedTransport>()
            .or(Err(ErrorCode::BAD_REQUEST))?;
        if transport.protocol() != RequestedTransport::UDP {
            return Err(ErrorCode::UNSUPPORTED_TRANSPORT_PROTOCOL);
        }
        let family = family_asked_by(request).ok_or(ErrorCode::ADDRESS_FAMILY_NOT_SUPPORTED)?;
        let Grant { exit, outside, .. } = login.grant;
        let exit_key = mesh.key_of(exit).ok_or(ErrorCode::SERVER_ERROR)?;
        let claim = self.make_room(cx, mesh, login, transaction.client.address.ip())?;
        let handle = self.free_handle().ok_or(ErrorCode::INSUFFICIENT_CAPACITY)?;
        let opening = Content::Request { outside, family };
        let tunnel = Tunnel::new(cx.now, handle, (exit, exit_key), opening)
            .ok_or(ErrorCode::SERVER_ERROR)?;
        self.insert(
            handle,
            Allocation::new(cx.now, transaction, login, claim, tunnel),
        );
        self.wake(cx, mesh, handle);
        Ok(())
    }

    /// Checks the quotas, and ends the allocation that must give way, if one must.
    fn make_room(
        &mut self,
        cx: &mut Context,
        mesh: &mut Mesh,
        login: &Login,
        address: IpAddr,
    ) -> Result<Claim, u16> {
        if self
            .quotas
            .is_spent(login, self.limits.allocations_per_credential)
        {
            return Err(ErrorCode::ALLOCATION_QUOTA_REACHED);
        }
        self.new_allocations
            .pass(cx.now, address)
            .or(Err(ErrorCode::INSUFFICIENT_CAPACITY))?;
        self.quotas.spend(login);
        let claim = Claim::new(&login.grant, address);
        let is_full = self.allocations.len() >= self.limits.allocations;
        let tenants = self
            .allocations
            .iter()
            .map(|(handle, each)| (*handle, each.as_tenant(cx.now)));
        match self
            .quotas
            .room_for(claim, login.grant.pool_size, is_full, tenants)
        {
            Room::Free => {}
            Room::InPlaceOf(handle) => self.remove(cx, mesh, handle),
            Room::None => return Err(ErrorCode::ALLOCATION_QUOTA_REACHED),
        }
        Ok(claim)
    }

    fn on_own_request(
        &mut self,
        cx: &mut Context,
        mesh: &mut Mesh,
        transaction: Transaction,
        request: &Message,
    ) -> Outcome {
        let handle = *self
            .handles
            .get(&transaction.client)
            .ok_or(Dropped::Session)?;
        let own = self.allocation_of(transaction.client)?;
        own.count_request(cx.now)?;
        match (request.method(), own.tunnel.relayed()) {
            // A retransmission, before or after the response (section 7.2).
            (ALLOCATE, relayed) if transaction.id == own.request.id => {
                relayed.map_or(Ok(()), |relayed| own.grant(cx, relayed))
            }
            (ALLOCATE, _) | (_, None) => {
                transaction.fail(cx, ErrorCode::ALLOCATION_MISMATCH, &own.key)
            }
            (REFRESH, Some(relayed)) => {
                if let Err(code) = own.refresh(cx.now, request, relayed) {
                    return transaction.fail(cx, code, &own.key);
                }
                let sent = transaction.succeed(cx, &[&own.lifetime(cx.now)], &own.key);
                if own.ends_at <= cx.now {
                    self.remove(cx, mesh, handle);
                }
                sent
            }
            (_, Some(relayed)) => {
                if let Err(code) = own.admit_peers(cx.now, request, relayed) {
                    return transaction.fail(cx, code, &own.key);
                }
                let sent = transaction.succeed(cx, &[], &own.key);
                // The exit hears of the permission ahead of the data that needs it.
                self.wake(cx, mesh, handle);
                sent
            }
        }
    }
}
