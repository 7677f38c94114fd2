#!/usr/bin/env node
import { Command } from 'commander';
import { CONFIG_FILE } from '../base/config/config.ts';
import { LastingError } from '../base/errors.ts';
import { addAdminCommands } from './admin.ts';
import { addBackupCommands } from './backup.ts';
import { addClusterCommands } from './cluster.ts';
import { addDoctorCommand } from './doctor.ts';
import { addEntryCommands } from './entry.ts';
import { addInitCommand } from './init.ts';
import { addKeyCommands } from './keys.ts';
import { addLoadTestCommands } from './loadtest.ts';
import { addPeerCommands } from './peers.ts';
import { addRecordCommands } from './records.ts';
import { addRelayCommands } from './relays.ts';
import { addServeCommands } from './serve.ts';
import { Stopped } from './signals.ts';
import { addStartCommand } from './start.ts';
import { addDeviceCommands, addUserCommands } from './users.ts';
import { addVerifyCommand } from './verify.ts';

const OTHER_PORTS = `choose other ports with --port-base or in ${CONFIG_FILE}`;

/** One line with the cause and the remedy. */
function explain(error: NodeJS.ErrnoException & { port?: number; address?: string }): string {
  const { code, port, address, path, message } = error;
  if (code === 'EADDRINUSE')
    return `Port ${port} is in use. Stop the program that has it, or ${OTHER_PORTS}.`;
  if (code === 'EACCES' && port)
    return `Port ${port} needs privileges. Grant CAP_NET_BIND_SERVICE, as deploy/sotto.service does, or ${OTHER_PORTS}.`;
  if (code === 'EADDRNOTAVAIL')
    return `This machine does not have the address ${address}. Correct ${CONFIG_FILE}.`;
  if (code === 'ENOENT' && path) return `${path} does not exist. Check the path.`;
  if (code && path) return `${path} cannot be used (${code}). Check the path and its permissions.`;
  return message.replaceAll('\n', ' ');
}

// Set for some other program, it would have drachtio-srf print every message. Commands load their libraries later.
delete process.env.DEBUG;

// Without a listener, a failed write would end the process. Each writer learns of its own failures.
for (const stream of [process.stdout, process.stderr]) stream.on('error', () => {});

const program = new Command('sotto')
  .description('Self-hosted, federated browser calls that hide who calls whom')
  .configureOutput({
    outputError: (text, write) =>
      write(`${text.trim().replace('error', 'sotto').replaceAll('\n', ' ')} (see --help)\n`),
  });
addStartCommand(program);
addInitCommand(program);
addServeCommands(program);
addDoctorCommand(program);
addVerifyCommand(program);
addUserCommands(program);
addDeviceCommands(program);
addPeerCommands(program);
addRelayCommands(program);
addEntryCommands(program);
addClusterCommands(program);
addAdminCommands(program);
addKeyCommands(program);
addRecordCommands(program);
addBackupCommands(program);
addLoadTestCommands(program);

try {
  await program.parseAsync();
} catch (error) {
  process.stderr.write(`sotto: ${explain(error as Error)}\n`);
  process.exitCode = error instanceof LastingError ? error.exitCode : 1;
  // A shell ends its script only if the command has died of the signal.
  if (error instanceof Stopped) process.kill(process.pid, error.signal);
}
