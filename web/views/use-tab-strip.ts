import { useEffect } from 'react';
import unreachableIcon from '../features/push/unreachable.svg?inline';
import type { ConnectionState } from '../phone/home-connection.ts';
import { text } from '../text/en.ts';
import { uptime } from '../text/en-uptime.ts';

const TITLES: Partial<Record<ConnectionState['status'], string>> = {
  down: uptime.unreachable.tab,
  elsewhere: uptime.elsewhere.tab,
};

/** The page's title and icon. They name nobody: browsers keep them in their history. */
export function useTabStrip({ status }: ConnectionState, rings: boolean): void {
  const title = rings ? text.status.incoming : TITLES[status];
  useEffect(() => {
    if (!title) return;
    document.title = title;
    return () => {
      document.title = text.product;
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
