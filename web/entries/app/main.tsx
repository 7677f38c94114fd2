import { createRoot } from 'react-dom/client';
import { loadCurves } from '../../phone/curves/load.ts';
import { loadAccountText, preferredLanguage } from '../../text/account-text.ts';
import '../../views/styles/base.css';
import '../../views/styles/layout.css';
import '../../views/styles/forms.css';
import '../../views/styles/shell.css';
import '../../views/styles/contacts.css';
import '../../views/styles/call.css';
import '../../views/styles/keys.css';
import '../../views/styles/links.css';
import '../../views/styles/messages.css';
import '../../views/styles/interop.css';
import { Failure } from '../../base/failure.ts';
import { findObstacle } from '../../phone/browser-support.ts';
import { Obstacle } from '../../views/common/obstacle.tsx';

const root = createRoot(document.getElementById('root') as HTMLElement, {
  onUncaughtError(error) {
    reportError(error);
    root.render(<Obstacle failure={new Failure('unexpected')} />);
  },
});

async function start(): Promise<void> {
  const obstacle = findObstacle();
  if (obstacle) return root.render(<Obstacle failure={obstacle} />);
  // Loaded only now, so that a browser that cannot run the phone can still say so.
  const [{ showApp }] = await Promise.all([import('../../views/app.tsx'), loadCurves()]);
  showApp(root);
}

loadAccountText(preferredLanguage()).then(
  () =>
    start().catch((cause) =>
      root.render(<Obstacle failure={new Failure('server_unreachable', { cause })} />),
    ),
  () => document.getElementById('not-loaded')?.removeAttribute('hidden'),
);
