// The entry point of the thread that thread.ts starts.
import { parentPort, workerData } from 'node:worker_threads';
import { DiagnosticError } from '../../diag/index.js';
import { confineRedirects, trustByDefault } from '../../net/index.js';
import type { BackendContext } from '../backend.js';
import { causeOf } from './store.js';
import type { Answer, Call, ThreadData } from './thread.js';

type Connect = (settings: never, context: BackendContext) => object | Promise<object>;

const SERVICES: Readonly<Record<string, () => Promise<{ connect: Connect }>>> = {
  // The stores of backends.
  azurerm: () => import('./azurerm/store.js'),
  gcs: () => import('./gcs/store.js'),
  pg: () => import('./pg/store.js'),
  s3: () => import('./s3/store.js'),
  // The buckets of module sources.
  'gcs objects': () => import('./gcs/objects.js'),
  's3 objects': () => import('./s3/objects.js'),
  // The key providers.
  aws_kms: () => import('../encryption/keys/aws-kms.js'),
  azure_vault: () => import('../encryption/keys/azure-vault.js'),
  gcp_kms: () => import('../encryption/keys/gcp-kms.js'),
};

const { type, settings, context } = workerData as ThreadData;
let connecting: Promise<object> | undefined;

/** A failure to connect is not remembered, since the next call may find the service back. */
function connected(): Promise<object> {
  connecting ??= SERVICES[type]!()
    .then(({ connect }) => connect(settings as never, context))
    .catch((caught) => {
      connecting = undefined;
      throw caught;
    });
  return connecting;
}

async function answer({ number, method, args }: Call): Promise<Answer> {
  try {
    const service = await connected();
    return { number, result: await Reflect.apply(Reflect.get(service, method), service, args) };
  } catch (caught) {
    return { number, failure: caught instanceof DiagnosticError ? caught.diagnostics : causeOf(caught) };
  }
}

trustByDefault(context.env);
confineRedirects();
parentPort!.on('message', async (call: Call) => parentPort!.postMessage(await answer(call)));
