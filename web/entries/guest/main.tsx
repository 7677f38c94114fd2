import { createRoot } from 'react-dom/client';
import '../../views/styles/base.css';
import '../../views/styles/layout.css';
import '../../views/styles/forms.css';
import '../../views/styles/shell.css';
import '../../views/styles/call.css';
import '../../views/styles/keys.css';
import '../../views/styles/guest.css';
import { readLink } from '../../../shared/links/link.ts';
import { failureOf } from '../../base/failure.ts';
import { getService } from '../../base/request.ts';
import { findObstacle } from '../../phone/browser-support.ts';
import { text } from '../../text/en.ts';
import { guest } from '../../text/en-guest.ts';
import type { Message } from '../../text/message.ts';
import { Page } from '../../views/common/page.tsx';
import { Traces } from './facts.tsx';
import { GuestScreen } from './guest-screen.tsx';
import { fetchCard } from './home.ts';

const root = createRoot(document.getElementById('root') as HTMLElement, {
  onUncaughtError(error) {
    reportError(error);
    root.render(<Stop {...guest.endings.failed} retry />);
  },
});

function Stop({ title, detail, retry }: Message & { retry?: boolean }) {
  return (
    <Page footer="">
      <section className="card start stack centred">
        <div className="stack tight" role="alert">
          <h1>{title}</h1>
          <p className="muted">{detail}</p>
        </div>
        {retry && (
          <button type="button" className="button" onClick={() => location.reload()}>
            {text.retry}
          </button>
        )}
      </section>
      <div className="exposure">
        <Traces />
      </div>
    </Page>
  );
}

async function screenOf(fragment: string) {
  const obstacle = await findObstacle({ account: false });
  if (obstacle) return <Stop {...text.failures[obstacle.code]} />;
  const link = readLink(fragment);
  if (!link) return <Stop {...guest.obstacles.damaged} />;
  try {
    const [{ greeting }, { recordDays }] = await Promise.all([fetchCard(link), getService()]);
    return <GuestScreen link={link} greeting={greeting} recordDays={recordDays} />;
  } catch (error) {
    const { code } = failureOf(error);
    if (code === 'too_many_requests') return <Stop {...guest.endings.tooOften} retry />;
    return <Stop {...guest.obstacles[code === 'link_unknown' ? 'unknown' : 'offline']} retry />;
  }
}

// Another link in the same tab changes only the fragment.
addEventListener('hashchange', () => location.reload());
root.render(
  <Page footer="">
    <p className="muted centred">{guest.loading}</p>
  </Page>,
);
void screenOf(location.hash).then((screen) => root.render(screen));
