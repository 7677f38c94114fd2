import { useId, useSyncExternalStore } from 'react';
import { DEVICE_KINDS, type DeviceKind, devices } from '../../phone/media/devices.ts';
import { fill, text } from '../../text/text.ts';
import { Notice } from '../common/notice.tsx';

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
      <label htmlFor={id}>{text.devices.kinds[kind]}</label>
      <select id={id} value={current?.id ?? ''} onChange={({ target }) => devices.choose(kind, target.value)}>
        {!current && <option value="">{text.devices.systemDefault}</option>}
        {list.map((device, index) => (
          <option key={device.id} value={device.id}>
            {device.label ||
              fill(text.devices.unnamed, { kind: text.devices.kinds[kind], number: index + 1 })}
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
        <Notice warning {...text.devices.speakerLost}>
          <button type="button" className="button" onClick={() => devices.choose('speaker', undefined)}>
            {text.devices.playAloud}
          </button>
        </Notice>
      )}
      {offered.length > 0 && (
        <Notice {...text.devices.offered}>
          <div className="actions">
            {offered.map(({ kind, id, label }) => (
              <button
                key={kind + id}
                type="button"
                className="button"
                onClick={() => devices.choose(kind, id)}
              >
                {label ? `${text.devices.use[kind]}: ${label}` : text.devices.use[kind]}
              </button>
            ))}
            <button type="button" className="button quiet" onClick={() => devices.turnDown()}>
              {text.devices.keep}
            </button>
          </div>
        </Notice>
      )}
    </>
  );
}
