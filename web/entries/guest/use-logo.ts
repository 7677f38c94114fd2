import { useEffect, useState } from 'react';
import { GUEST_ROUTES } from '../../../shared/links/api.ts';
import { openLogo } from '../../../shared/links/page.ts';
import { request } from '../../base/request.ts';
import type { Visit } from './visit.ts';

/** Adds the owner's logo to a visit. It is fetched only when `isDue`, so that it slows no other part of the page. */
export function useLogo(visit: Visit, isDue: boolean): Visit {
  const { link, page } = visit;
  const [logo, setLogo] = useState<string>();
  useEffect(() => {
    if (!isDue || !page?.hasLogo) return;
    request<{ logo: string }>('POST', GUEST_ROUTES.logo, { json: { alias: link.alias }, isLarge: true })
      .then((box) => openLogo(box.logo, link))
      // The guest can call without it.
      .then(setLogo, () => {});
  }, [isDue, link, page]);
  return { ...visit, page: page && { ...page, logo } };
}
