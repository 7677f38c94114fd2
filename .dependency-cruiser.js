import { LAYERS } from './scripts/lib/layers.js';

const forbid = (name, from, to, options) => ({ name, severity: 'error', from, to, ...options });

const layerRules = Object.entries(LAYERS).flatMap(([root, layers]) => {
  const names = Object.keys(layers);
  return [
    forbid(
      `${root}-files-are-in-a-layer`,
      { path: `^${root}/`, pathNot: `^${root}/(${names.join('|')})/` },
      {},
    ),
    ...names
      .slice(1)
      .map((name, index) =>
        forbid(
          `${root}-${name}-imports-no-higher-layer`,
          { path: `^${root}/${name}/` },
          { path: `^${root}/(${names.slice(0, index + 1).join('|')})/` },
        ),
      ),
  ];
});

export default {
  forbidden: [
    forbid('no-cycle-of-files', {}, { circular: true }),
    forbid('no-cycle-of-folders', { path: '^(server|web|shared)/' }, { circular: true }, { scope: 'folder' }),
    ...layerRules,
    forbid('shared-stands-alone', { path: '^shared/' }, { path: '^(server|web|loadtest|e2e)/' }),
    forbid('the-client-imports-only-shared', { path: '^web/' }, { path: '^(server|loadtest|e2e)/' }),
    forbid(
      'the-server-imports-only-shared',
      { path: '^server/', pathNot: '^server/cli/loadtest.ts' },
      { path: '^(web|loadtest|e2e)/' },
    ),
    forbid(
      'a-guest-sees-only-words-in-all-languages',
      { path: '^web/entries/guest/main' },
      { path: '^web/text/account-text', reachable: true },
    ),
    forbid('the-phone-has-no-react', { path: '^web/phone/' }, { path: '^node_modules/react' }),
    forbid(
      'the-edge-knows-nothing-of-sotto',
      { path: '^server/sip/edge/' },
      {
        path: '^(server|shared)/',
        pathNot: '^(server/sip/edge/|server/base/network/sources.ts|shared/base/limits.ts)',
      },
    ),
    forbid(
      'the-load-test-uses-the-index-of-the-server',
      { path: '^loadtest/' },
      { path: '^server/', pathNot: '^server/app/index.ts' },
    ),
  ],
  options: {
    tsPreCompilationDeps: true,
    doNotFollow: { path: 'node_modules' },
    exclude: { path: ['\\.test\\.ts$', '/testing/', '/tests/', '/public/', 'vite\\.config\\.ts$'] },
  },
};
