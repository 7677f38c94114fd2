import { useId, useSyncExternalStore } from 'react';
import { DEVICE_KINDS, type DeviceKind, devices } from '../../phone/media/devices.ts';
import { callText } from '../../text/en-call.ts';
import { Notice } from '../common/notice.tsx';

const words = callText.devices;

export const useDevices = () => useSyncExternalStore(devices.subscribe, () => devices.state);

/** A kind is missing until the browser names its devices, which for a camera is once it has been allowed. */
export function DevicePicker() {
  return DEVICE_KINDS.map((kind) => <Picker key={kind} kind={kind} />);
}

function Picker({ kind }: { kind: DeviceKind }) {
  const id = useId();
  const list = useDevices().list.filter((device) => device.kind === kind);
  if (list.length === 0) return null;
  const current = list.find((device) => device.id === devices.idOf(kind));
  return (
    <div className="field">
      <label htmlFor={id}>{words.kinds[kind]}</label>
      <select id={id} value={current?.id ?? ''} onChange={({ target }) => devices.choose(kind, target.value)}>
        {!current && <option value="">{words.systemDefault}</option>}
        {list.map((device, index) => (
          <option key={device.id} value={device.id}>
            {device.label || words.unnamed(kind, index + 1)}
          </option>
        ))}
      </select>
    </div>
  );
}

export function DeviceNotices() {
  const { offered, speakerLost } = useDevices();
  return (
    <>
      {speakerLost && (
        <Notice warning {...words.speakerLost}>
          <button type="button" className="button" onClick={() => devices.choose('speaker', undefined)}>
            {words.playAloud}
          </button>
        </Notice>
      )}
      {offered.length > 0 && (
        <Notice {...words.offered}>
          <div className="actions">
            {offered.map(({ kind, id, label }) => (
              <button
                key={kind + id}
                type="button"
                className="button"
                onClick={() => devices.choose(kind, id)}
              >
                {words.use(kind, label)}
              </button>
            ))}
            <button type="button" className="button quiet" onClick={() => devices.turnDown()}>
              {words.keep}
            </button>
          </div>
        </Notice>
      )}
    </>
  );
}
