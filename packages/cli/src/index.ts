import { EXIT } from './Output';
import { run } from './run';

// The work still has to finish when nobody reads the output, as when it is piped into `head`.
process.stderr.on('error', () => {});
process.stdout.on('error', ({ code }) => {
  if (code === 'EPIPE' || process.exitCode) return;
  process.stderr.write(`error: The output could not be written: ${code}\n`);
  process.exitCode = EXIT.incomplete;
});

run(process.argv.slice(2), {
  print: text => process.stdout.write(`${text}\n`),
  warn: text => process.stderr.write(`${text}\n`),
}).then(code => (process.exitCode ||= code));
