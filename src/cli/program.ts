import { Command, CommanderError } from 'commander';
import { version } from '../../package.json';
import { InputError, messageOf } from '../util/errors';
import { addBuildCommand, addCombineCommand } from './combine-command';
import { addInspectCommands } from './inspect-commands';
import { plain, printError } from './terminal';

export function runProgram(): void {
  const program = new Command('onedraw')
    .description('Combine the meshes and textures of glTF models: the same look and motion in far fewer draw calls.')
    .version(version)
    .configureOutput({ outputError: (text, write) => write(text.split('\n').map(plain).join('\n')) })
    .exitOverride();
  addCombineCommand(program);
  addBuildCommand(program);
  addInspectCommands(program);

  // A reader such as `head` may close the pipe early, which is no reason to stop the work.
  process.stdout.on('error', (error: NodeJS.ErrnoException) => {
    if (error.code === 'EPIPE') return;
    printError(`the output could not be printed: ${error.message}`);
    process.exit(2);
  });

  process.stderr.on('error', () => undefined);

  program.parseAsync().catch((error: unknown) => {
    // Commander has printed its own message.
    if (!(error instanceof CommanderError))
      printError(error instanceof InputError ? error.message : `unexpected failure: ${messageOf(error)}`);
    process.exitCode = error instanceof CommanderError && error.exitCode === 0 ? 0 : 2;
  });
}
