import { findProgram } from '../../../../loadtest/find-program.ts';
import { certificateIn, portsBeside, startDrachtio } from './drachtio.ts';

/** Moves a domain of `startHome` to a drachtio-server of its own, on the same ports. */
export async function onDrachtio(home) {
  const { restart, close, ports, domain } = home;
  await home.stop();
  const { daemon, address } = await startDrachtio(
    findProgram('drachtio'),
    domain.folder,
    portsBeside(ports),
    await certificateIn(domain.folder),
  );
  home.restart = (options = {}) => restart({ ...options, drachtio: address });
  home.close = () => close().finally(() => daemon.kill());
  await home.restart();
  return home;
}
