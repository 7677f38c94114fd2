import { Component, type ReactNode } from 'react';
import { createRoot } from 'react-dom/client';
import { SIGN_IN_PAGE } from '../../../shared/api/pages.ts';
import { chooseLanguage, GUEST_LANGUAGES } from '../../../shared/text/languages.ts';
import { failureOf } from '../../base/failure.ts';
import { findObstacle } from '../../phone/browser-support.ts';
import { loadCurves } from '../../phone/curves/load.ts';
import { loadText, type Message, text } from '../../text/text.ts';
import { useLanguage } from '../../views/common/language-picker.tsx';
import '../../views/styles/base.css';
import '../../views/styles/layout.css';
import '../../views/styles/forms.css';
import '../../views/styles/shell.css';
import '../../views/styles/call.css';
import '../../views/styles/keys.css';
import '../../views/styles/messages.css';
import '../../views/styles/guest.css';
import { Traces } from './facts.tsx';
import { GuestPage } from './guest-page.tsx';
import { GuestScreen } from './guest-screen.tsx';
import { EmergencyNumbers } from './line.tsx';
import { exitOnEscape } from './quick-exit.ts';
import { rest } from './rest-of-page.ts';
import { openVisit, type Visit } from './visit.ts';

/** It is drawn again for each language. */
type Screen = () => ReactNode;

/** Once it is known, even a fault in this page leaves the guest with the line's numbers. */
let visit: Visit | undefined;

const root = createRoot(document.getElementById('root') as HTMLElement);

function InLanguage({ screen }: { screen: Screen }) {
  useLanguage();
  return screen();
}

const afterFault: Screen = () => <Stop {...text.guest.endings.failed} retry />;

class ErrorBoundary extends Component<{ screen: Screen }> {
  override state = { hasFailed: false };

  override componentDidCatch(error: unknown): void {
    reportError(error);
    this.setState({ hasFailed: true });
  }

  override render(): ReactNode {
    return <InLanguage screen={this.state.hasFailed ? afterFault : this.props.screen} />;
  }
}

const show = (screen: Screen) => root.render(<ErrorBoundary screen={screen} />);

function Stop({ title, detail, retry }: Message & { retry?: boolean }) {
  return (
    <GuestPage>
      <section className="card start stack centred">
        <div className="stack tight" role="alert">
          <h1>{title}</h1>
          <p className="muted">{detail}</p>
        </div>
        <EmergencyNumbers line={visit?.line} />
        {retry && (
          <button type="button" className="button" onClick={() => location.reload()}>
            {text.retry}
          </button>
        )}
      </section>
      <div className="exposure">
        <Traces />
      </div>
    </GuestPage>
  );
}

async function findScreen(): Promise<Screen> {
  const obstacle = findObstacle({ account: false });
  if (obstacle?.code === 'insecure_page') return () => <Stop {...text.failures.insecure_page} />;
  try {
    await loadCurves(locate);
    visit = await openVisit(location);
    return () =>
      visit ? <GuestScreen first={visit} obstacle={obstacle} /> : <Stop {...text.guest.obstacles.damaged} />;
  } catch (error) {
    const { code } = failureOf(error);
    // A browser that is too old to call may be too old even to ask.
    if (obstacle && !AbortSignal.timeout)
      return () => <Stop {...text.failures[obstacle.code as keyof typeof text.failures]} />;
    if (code === 'too_many_requests') return () => <Stop {...text.guest.endings.tooOften} retry />;
    return () => <Stop {...text.guest.obstacles[code === 'link_unknown' ? 'unknown' : 'offline']} retry />;
  }
}

async function start(): Promise<void> {
  exitOnEscape();
  const screen = findScreen();
  await loadText(chooseLanguage(navigator.languages, GUEST_LANGUAGES));
  show(() => (
    <GuestPage>
      <p className="muted centred">{text.guest.loading}</p>
    </GuestPage>
  ));
  show(await screen);
  rest.load();
}

// Another link in the same tab changes only the fragment.
addEventListener('hashchange', () => location.reload());

// An invitation or a contact link leads to `/` too, where a link may be published.
if (location.pathname === '/' && /^#\w+(=|%3d)/i.test(location.hash))
  location.replace(SIGN_IN_PAGE + location.hash);
else start().catch(() => document.getElementById('not-loaded')?.removeAttribute('hidden'));
