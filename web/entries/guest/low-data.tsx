import { isSlowOrMetered } from '../../base/connection.ts';
import { text } from '../../text/text.ts';
import { Choice } from '../../views/common/fields.tsx';

/** What the box shows is what the next call does. It is kept only while the page is open. */
export const chosen = { lowData: isSlowOrMetered() };

export function LowDataChoice() {
  return (
    <Choice
      type="checkbox"
      autoComplete="off"
      label={text.lowData.title}
      detail={text.lowData.detail}
      defaultChecked={chosen.lowData}
      onChange={({ target }) => {
        chosen.lowData = target.checked;
      }}
    />
  );
}
