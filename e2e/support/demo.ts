import { type Invitation, sottoDaemon } from './cli.ts';
import type { Workspace } from './workspace.ts';

type DemoUser = Invitation & { entryInviteUrl: string };

export interface Demo {
  users: [DemoUser, DemoUser];
  transitUrl: string;
  data: string;
  pid: number;
  stop(): Promise<void>;
}

/** Runs `sotto demo` until the workspace closes. */
export async function startDemo(workspace: Workspace): Promise<Demo> {
  const [data, portBase] = [await workspace.folder(), await workspace.portBase()];
  const demo = sottoDaemon(['demo', '--data', data, '--port-base', String(portBase)]);
  workspace.defer(() => demo.stop());
  const { users, transitUrl } = await demo.ready(() => JSON.parse(demo.stdout));
  return { users, transitUrl, data, pid: demo.pid, stop: () => demo.stop() };
}
