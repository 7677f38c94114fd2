import { PhoneOff, VolumeX } from 'lucide-react';
import { useEffect, useState } from 'react';
import type { ConnectionState } from '../phone/home-connection.ts';
import { watchSound } from '../phone/media/tones.ts';
import type { Phone } from '../phone/phone.ts';
import { accountText } from '../text/account-text.ts';
import { text } from '../text/text.ts';
import { FailureNotice } from './common/failure-notice.tsx';
import { Notice } from './common/notice.tsx';
import './styles/reachability.css';

/** Says, on every screen, why a call would not ring here. */
export function Reachability({ phone, homeConnection }: { phone: Phone; homeConnection: ConnectionState }) {
  const [silenced, setSilenced] = useState(false);
  useEffect(() => watchSound(setSilenced), []);

  if (homeConnection.status === 'down') {
    return (
      <div className="unreachable">
        <p>
          <PhoneOff size={20} />
          {accountText.worker.unreachable.title}
        </p>
        {/* A call needs the room, and says itself whether it goes on. */}
        {phone.calls.isIdle && (
          <FailureNotice failure={homeConnection.failure} onTrust={(change) => phone.acceptKey(change)}>
            {homeConnection.failure.code === 'server_unreachable' && (
              <button type="button" className="button" onClick={() => phone.reconnect()}>
                {text.retry}
              </button>
            )}
          </FailureNotice>
        )}
      </div>
    );
  }
  if (homeConnection.status === 'elsewhere') {
    return (
      <Notice warning title={accountText.uptime.elsewhere.title} detail={accountText.uptime.elsewhere.detail}>
        <button type="button" className="button" onClick={() => phone.takeOver()}>
          {accountText.uptime.elsewhere.take}
        </button>
      </Notice>
    );
  }
  if (!silenced) return null;
  return (
    <div className="notice warning" aria-live="polite">
      <p>
        <strong>
          <VolumeX size={18} />
          {accountText.uptime.sound.title}
        </strong>{' '}
        {accountText.uptime.sound.detail}
      </p>
      {/* Any click does it. This one has no other effect. */}
      <button type="button" className="button">
        {accountText.uptime.sound.allow}
      </button>
    </div>
  );
}
