import { useEffect } from 'react';
import unreachableIcon from '../features/push/unreachable.svg?inline';
import type { ConnectionState } from '../phone/home-connection.ts';
import { accountText } from '../text/account-text.ts';

/** The page's title and icon. They name nobody: browsers keep them in their history. */
export function useTabStrip({ status }: ConnectionState, rings: boolean): void {
  const titles: Partial<Record<typeof status, string>> = {
    down: accountText.worker.unreachable.tab,
    elsewhere: accountText.uptime.elsewhere.tab,
  };
  const title = rings ? accountText.status.incoming : titles[status];
  useEffect(() => {
    if (!title) return;
    document.title = title;
    return () => {
      document.title = 'Sotto';
    };
  }, [title]);
  useEffect(() => {
    if (status !== 'down') return;
    const icon = document.querySelector('link[rel=icon]') as HTMLLinkElement;
    const usual = icon.href;
    // Inline, because it is needed when the server is away.
    icon.href = unreachableIcon;
    return () => {
      icon.href = usual;
    };
  }, [status]);
}
