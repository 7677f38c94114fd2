import { type Core, Inviter, SessionState } from 'sip.js';
import type { DeviceCredentials } from '../../../shared/api/home.ts';
import type { Address } from '../../../shared/base/address.ts';
import type { Bytes } from '../../../shared/base/bytes.ts';
import { type SentHello, sealHello } from '../../../shared/call-keys/hello.ts';
import { HELLO_TAG_HEADER, ORDINARY_HEADER } from '../../../shared/sip/headers.ts';
import { ContactKeyChanged, Failure } from '../../base/failure.ts';
import type { RequestNames } from '../home/pseudonyms.ts';
import { usableMode } from '../home/usable-modes.ts';
import { contactOf, followRenewal, hasChanged, trustIn } from '../keys/contacts.ts';
import type { Media } from '../media/media.ts';
import { uriOf } from '../sip/connection.ts';
import { bindMedia } from '../sip/description-handler.ts';
import { type Attempt, sendAuthenticated } from '../sip/digest.ts';
import { randomToken } from '../sip/random.ts';
import { Call } from './call.ts';
import { causeOf } from './call-dialog.ts';
import { newCall, type Peer } from './call-state.ts';
import type { CallDependencies } from './dependencies.ts';
import { lookUp } from './look-up.ts';

/** Who an INVITE says it is from and to, and what proves the first. */
export interface Addressed {
  names: RequestNames;
  credentials: DeviceCredentials;
}

/** The protected methods are the steps in which a guest's call differs. */
export class OutgoingCall extends Call {
  readonly #target: Address;
  #hello: SentHello | undefined;

  constructor(
    target: Address,
    endToEnd: boolean,
    dependencies: CallDependencies,
    peer: Peer = { ...target, verified: true },
  ) {
    const call = newCall('outgoing', peer, dependencies.preferences.mode);
    super(randomToken(), { ...call, endToEnd }, dependencies);
    this.#target = target;
  }

  /** Never rejects: whatever goes wrong ends the call with its reason. */
  async place(): Promise<void> {
    try {
      const { username, realm } = this.dependencies.home.credentials;
      const isOwn = this.#target.user === username && this.#target.domain === realm;
      if (isOwn && this.state.endToEnd) throw new Failure('own_address');
      await this.#tellOfRecords();
      const seal = async (fingerprint: Bytes) => {
        this.#hello = await this.greet(fingerprint);
        return this.#hello;
      };
      const media = await this.openMedia(this.state.endToEnd ? { seal } : undefined);
      const { statusCode = 0 } = await this.#offer(media);
      if (statusCode >= 300) return this.end(causeOf(statusCode));
      const { session } = this.dialog;
      if (session?.state !== SessionState.Established) throw new Failure('incompatible');
      this.dialog.follow(session);
      this.dispatch({ type: 'answered' });
    } catch (error) {
      this.fail(error);
    }
  }

  /** The certificate is fetched for a hidden call too, or the home could tell the two apart. */
  protected async greet(fingerprint: Bytes): Promise<SentHello> {
    const { home, keyring, preferences } = this.dependencies;
    const [vault, certificate, service] = await Promise.all([
      keyring.sync(),
      home.certificate(),
      home.service(),
    ]);
    this.ended.throwIfAborted();
    // A pinned contact is looked up too. A phone that cannot open the hello stays silent, so nothing else would show a new key.
    const found = await lookUp(this.dependencies, this.#target, preferences.mode, service);
    const holder = await followRenewal(vault, found.holder);
    this.keys.holder = holder;
    const contact = contactOf(vault, this.#target);
    if (hasChanged(contact, holder)) throw new ContactKeyChanged(holder);
    const chosen = preferences.showName && (!preferences.onlyToVerified || contact?.verified === true);
    // A name that is in the clear anyway goes with its proof.
    const shown = chosen || usableMode(preferences.mode, service.modes) === 'plain';
    this.dispatch({ type: 'greeted', shown, trust: trustIn(contact) });
    const { username: user, realm: domain } = home.credentials;
    const caller = { address: { user, domain }, keys: vault.keys, certificate, shown };
    return sealHello(caller, holder, fingerprint, found.psk);
  }

  protected async address(body: string): Promise<Addressed> {
    const { home, pseudonyms, preferences, connection } = this.dependencies;
    const invite = { method: 'INVITE', body };
    const names = await pseudonyms.forRequest(preferences.mode, await home.service(), this.#target, invite);
    return { names, credentials: connection.credentials };
  }

  protected progress(_response: Core.IncomingResponseMessage): void {
    this.dispatch({ type: 'ringing' });
  }

  /** Before anything is sent that could be recorded. Records that the screen did not mention need the person's consent. */
  async #tellOfRecords(): Promise<void> {
    const { home, documents, ordinary } = this.dependencies;
    const [{ domain }, { realm }] = [this.#target, home.credentials];
    const { now, recordDays: atHome } = await home.service();
    const atPeer =
      domain === realm || ordinary ? undefined : (await documents.checked(domain, now)).recordDays;
    this.ended.throwIfAborted();
    this.dispatch({ type: 'records', home: atHome, peer: atPeer });
    if (atHome && atHome !== this.dependencies.recordDays) {
      await this.ask({ about: 'records', at: 'home', records: { domain: realm, days: atHome } });
    }
    if (atPeer) await this.ask({ about: 'records', at: 'peer', records: { domain, days: atPeer } });
  }

  async #offer(media: Media): Promise<Core.IncomingResponseMessage> {
    const sdp = await media.describe();
    const { names, credentials } = await this.address(sdp);
    this.dispatch({ type: 'sealed', mode: names.mode });
    const tag = this.#hello ? [`${HELLO_TAG_HEADER}: ${await this.#hello.tagFor(names.to.user)}`] : [];
    if (this.dependencies.ordinary) tag.push(`${ORDINARY_HEADER}: 1`);
    // It holds the fresh private key, which must not outlive the answer.
    this.#hello = undefined;
    const request = { method: 'INVITE', uri: uriOf(names.to).toString(), username: names.from.user };
    return sendAuthenticated(request, credentials, ({ cseq, extraHeaders }) =>
      this.#invite(names, media, { cseq, extraHeaders: [...tag, this.dialog.ownerHeader, ...extraHeaders] }),
    );
  }

  /** An Inviter sends one INVITE, so each attempt has its own. They share the media, and so the offer. */
  #invite({ from, to }: RequestNames, media: Media, { cseq, extraHeaders }: Attempt) {
    this.ended.throwIfAborted();
    const params = { fromUri: uriOf(from), callId: this.id, cseq };
    const inviter = new Inviter(this.dependencies.connection.agent, uriOf(to), { params, extraHeaders });
    bindMedia(inviter, media);
    this.dialog.session = inviter;
    return new Promise<Core.IncomingResponseMessage>((resolve, reject) => {
      const settle = ({ message }: Core.IncomingResponse) => resolve(message);
      const onProgress = ({ message }: Core.IncomingResponse) => this.progress(message);
      const requestDelegate = { onProgress, onAccept: settle, onRedirect: settle, onReject: settle };
      inviter.invite({ requestDelegate }).catch(reject);
    });
  }
}
