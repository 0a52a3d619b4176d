import { engineLog } from '../base/log.js';
import { VERSION } from '../base/version.js';
import { codeOf, type Diagnostic, DiagnosticError, error, fail, messageOf } from '../diag/index.js';
import { openProject } from '../index.js';
import type { Command, Invocation } from './command.js';
import { COMMANDS } from './commands/index.js';
import { parseArguments } from './flags.js';
import { helpOf, overview } from './help.js';
import { openLog } from './log.js';
import { type Output, openOutput, styleFor } from './output.js';
import { type Request, readRequest } from './request.js';
import { variableSources } from './shared-flags.js';
import { textView, type View } from './view.js';

/** Bad input and a refusing system get their message; anything else is a bug, and gets its stack. */
function diagnose(caught: unknown): readonly Diagnostic[] {
  if (caught instanceof DiagnosticError) return caught.diagnostics;
  if (caught instanceof Error && caught.name === 'AbortError') return [error('Operation cancelled')];
  if (/^E[A-Z]+$/.test(codeOf(caught) ?? '')) return [error('The system refused an operation', messageOf(caught))];
  if (codeOf(caught) === 'ERR_STRING_TOO_LONG' || messageOf(caught) === 'Invalid string length')
    return [error('Text too long', 'This command would make a text of more than 512 MiB, which Node cannot hold.')];
  const trace = (caught instanceof Error && caught.stack) || messageOf(caught);
  return [error('Internal error', `This is a bug in ordo ${VERSION}. Please report it, with this trace:\n\n${trace}`)];
}

function watchSignals(view: View, output: Output): Pick<Invocation, 'signal' | 'urgentSignal'> {
  const [controller, urgent] = [new AbortController(), new AbortController()];
  const interrupt = (name: NodeJS.Signals): void => {
    if (controller.signal.aborted) {
      output.err('\nTwo interrupts received. Exiting at once: the next run will name any step that was cut short.\n');
      process.exit(1);
    }
    const course = name === 'SIGTERM' ? 'Asking providers to stop' : 'Letting the running operations end';
    view.event({ type: 'notice', message: `\nInterrupt received. ${course}; interrupt again to exit at once.` });
    controller.abort();
    if (name === 'SIGTERM') urgent.abort();
  };
  process.on('SIGINT', interrupt).on('SIGTERM', interrupt);
  // A closing terminal can hang up more than once, and nobody is left to be impatient.
  process.on('SIGHUP', () => controller.abort());
  return { signal: controller.signal, urgentSignal: urgent.signal };
}

async function invoke(command: Command, request: Request, output: Output): Promise<number> {
  const { flags, args } = parseArguments(command, request.words);
  const noColor = flags.boolean('no-color');
  const printsData = command.printsData || flags.boolean('json');
  const path = flags.string('json-into');
  if (path !== undefined && flags.boolean('json')) fail('Invalid output format', 'Give -json or -json-into, not both.');
  const into = path === undefined ? undefined : await import('./json-into.js');
  const file = into?.fileOutput(request, path!);
  const showsJson = command.streamsJson && flags.boolean('json');
  const stream = showsJson ? output : file;
  const shown = showsJson
    ? (await import('./json-view.js')).jsonView(output)
    : textView(output, {
        noColor,
        printsData,
        showsPlan: command.showsPlan,
        concise: flags.boolean('concise'),
        everyWarning: !flags.boolean('consolidate-warnings', true),
        compactWarnings: flags.boolean('compact-warnings'),
      });
  const view = file && command.streamsJson ? into!.alsoAsJson(shown, file) : shown;
  const log = openLog(output);
  if (log) engineLog(process.env, log)?.('info', `ordo ${VERSION} on Node.js ${process.version}: ${command.name}`);
  const { signal, urgentSignal } = watchSignals(view, output);
  const style = styleFor(process.stdout, noColor);
  const mayAsk = flags.boolean('input', true) && !/^(0|f|false)$/i.test(process.env.TF_INPUT ?? '') && !printsData;

  const invocation: Omit<Invocation, 'project'> = {
    flags,
    args,
    signal,
    urgentSignal,
    style,
    print: (text) => output.out(`${text}\n`),
    printJson: stream && ((line) => stream.out(`${line}\n`)),
    write: output.out,
    report: view.report,
    reportAsText: shown.report,
    async ask(question, { secret = false, always = false } = {}) {
      if (!mayAsk && !always) return undefined;
      const { prompt } = await import('./prompt.js');
      return prompt(question, { secret, signal, output, style });
    },
  };
  try {
    const project = openProject({
      dir: request.dir,
      signal,
      packs: flags.list('pack'),
      backendVariables: variableSources(flags),
      onEvent: (event) => (event.type === 'log' ? log?.(event.message) : view.event(event)),
    });
    let code: number;
    try {
      code = (await command.run({ ...invocation, project })) ?? 0;
    } finally {
      // A document may be there to tell of the errors.
      if (file && command.printsJson) await into!.runAgainAsJson(command, { ...invocation, project }, file);
    }
    const failure = await file?.drain();
    return failure ? fail('Cannot write the file of -json-into', failure.message) : code;
  } catch (caught) {
    view.report(diagnose(caught));
    return 1;
  }
}

async function dispatch(argv: readonly string[], output: Output): Promise<number> {
  const request = readRequest(argv);
  const command = await COMMANDS[request.name]?.();
  if (command && !request.help) return invoke(command, request, output);
  const style = styleFor(process.stdout, argv.includes('-no-color'));
  const text = request.name ? await helpOf(request.name, command, style) : await overview(style);
  (request.help ? output.out : output.err)(text);
  return request.help ? 0 : 1;
}

/** Runs one command line, and resolves to its exit code. */
export async function main(argv: readonly string[]): Promise<number> {
  const output = openOutput();
  const report = (caught: unknown): number => {
    textView(output, { noColor: argv.includes('-no-color') }).report(diagnose(caught));
    return 1;
  };
  process.on('uncaughtException', (caught) => process.exit(report(caught)));
  const code = await dispatch(argv, output).catch(report);
  const failure = await output.drain();
  if (!failure) return code;
  report(new DiagnosticError([error('Cannot write the output', failure.message)]));
  await output.drain();
  return 1;
}
